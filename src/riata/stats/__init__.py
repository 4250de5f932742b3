"""The statistics of a simulation: its samples, the file that holds them, and what they show."""
