---- MODULE RandomizationCases ----
EXTENDS Integers, FiniteSets, Randomization

ASSUME RandomSubset(0, 1..5) = {} /\ RandomSubset(5, 1..5) = 1..5 /\ RandomSubset(9, 1..3) = 1..3
ASSUME \A S \in {RandomSubset(3, {"a", "b", "c", "d"})} : Cardinality(S) = 3
ASSUME \A S \in {RandomSubset(40, [1..50 -> BOOLEAN])} :
           Cardinality(S) = 40 /\ S \subseteq [1..50 -> BOOLEAN]
ASSUME RandomSetOfSubsets(4, 0, 1..6) = {{}} /\ RandomSetOfSubsets(4, 6, 1..6) = {1..6}
ASSUME \A S \in {RandomSetOfSubsets(9, 3, 1..40)} :
           Cardinality(S) \in 1..9 /\ UNION S \subseteq 1..40
ASSUME TestRandomSetOfSubsets(2, 3, 1..3) = <<1, 1, 1, 1, 1>>
====
