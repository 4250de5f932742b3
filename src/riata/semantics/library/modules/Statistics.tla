---- MODULE Statistics ----
EXTENDS Naturals
ChiSquare(expected, observed, alpha) == PRIMITIVE
====
