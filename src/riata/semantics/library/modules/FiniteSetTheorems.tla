---- MODULE FiniteSetTheorems ----
EXTENDS FiniteSets, Functions, Integers, WellFoundedInduction

FiniteSubsetsOf(S) == {part \in SUBSET S : IsFiniteSet(part)}
StrictSubsetOrdering(S) == OpToRel(LAMBDA A, B : A # B /\ A \subseteq B, SUBSET S)
====
