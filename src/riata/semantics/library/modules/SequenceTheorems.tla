---- MODULE SequenceTheorems ----
EXTENDS Functions, Sequences
====
