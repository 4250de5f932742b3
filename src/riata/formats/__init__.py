"""Readers and writers of trace files and statistics."""
