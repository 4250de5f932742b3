"""Exhaustive search, by the evaluator or by compiled code."""
