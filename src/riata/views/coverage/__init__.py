"""The statistics of a simulation as plots: in the terminal, in the report, and on a live page."""
