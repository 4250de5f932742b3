---- MODULE FoldsTheorems ----
EXTENDS FiniteSets, Folds
====
