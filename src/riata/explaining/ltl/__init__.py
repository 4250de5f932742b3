"""Explain the verdicts of NuSMV's LTL formulas on their traces."""

from riata.explaining.ltl.explainer import explain, settled

__all__ = ["explain", "settled"]
