---- MODULE TheoremsCases ----
EXTENDS FiniteSetTheorems, FiniteSetsExtTheorems, FoldsTheorems, FunctionTheorems,
        GraphTheorems, NaturalsInduction, SequenceTheorems, SequencesExtTheorems, TLAPS

Below == {<<1, 2>>, <<2, 3>>}

ASSUME SMT /\ Z3T(30) /\ IsaMT("auto", 5) /\ PTL /\ SlowestBlast
ASSUME FiniteNatInductiveDefConclusion(<<5, 7, 10>>, 5, +, 1, 3)
ASSUME ~FiniteNatInductiveDefConclusion(<<5, 7, 11>>, 5, +, 1, 3)
ASSUME WFInductiveDefines(<<2, 4>>, 1..2, LAMBDA f, i : IF i = 1 THEN 2 ELSE 2 * f[i - 1])
ASSUME SetLessThan(3, Below, 1..3) = {2} /\ OpToRel(<, 1..3) = Below \cup {<<1, 3>>}
ASSUME TransitiveClosureOn(Below, 1..3) = OpToRel(<, 1..3)
ASSUME IsTransitivelyClosedOn(OpToRel(<, 1..3), 1..3) /\ ~IsTransitivelyClosedOn(Below, 1..3)
ASSUME PreImage(LAMBDA x : 4 - x, 1..3, Below) = {<<3, 2>>, <<2, 1>>}
ASSUME <<<<1, 2>>, <<2, 1>>>> \in LexPairOrdering(Below, Below, 1..2, 1..2)
ASSUME LexProductOrdering(Below, 1..2, 2) = LexPairOrdering(Below, Below, 1..2, 1..2)
ASSUME Cardinality(LexProductOrdering(Below, 1..2, 2)) = 6
ASSUME FiniteSubsetsOf({1}) = {{}, {1}} /\ StrictSubsetOrdering({1}) = {<<{}, {1}>>}
====
