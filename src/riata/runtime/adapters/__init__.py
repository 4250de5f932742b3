"""Hooks into simulators, none of which is imported, and into plain objects."""
