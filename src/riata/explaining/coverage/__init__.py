"""What the statistics of a simulation show."""
