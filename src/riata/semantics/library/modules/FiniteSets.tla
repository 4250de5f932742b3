---- MODULE FiniteSets ----
IsFiniteSet(S) == PRIMITIVE
Cardinality(S) == PRIMITIVE
====
