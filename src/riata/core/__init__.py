"""The data that every other package shares."""
