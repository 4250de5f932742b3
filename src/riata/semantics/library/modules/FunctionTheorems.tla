---- MODULE FunctionTheorems ----
EXTENDS FiniteSets, Functions, Integers
====
