"""Temporal formulas over the steps of a run, and the monitors that follow them."""
