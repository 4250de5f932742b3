---- MODULE Randomization ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE FiniteSets

RandomSubset(size, S) == PRIMITIVE
RandomSetOfSubsets(draws, meanSize, S) == PRIMITIVE
TestRandomSetOfSubsets(draws, meanSize, S) ==
    [attempt \in 1..5 |-> Cardinality(RandomSetOfSubsets(draws, meanSize, S))]
====
