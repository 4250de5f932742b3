"""Results in the words and message codes of TLC, which scripts and editors read."""
