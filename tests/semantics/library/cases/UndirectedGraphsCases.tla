---- MODULE UndirectedGraphsCases ----
EXTENDS Naturals, FiniteSets, UndirectedGraphs

Islands == [node |-> 1..5, edge |-> {{1, 2}, {2, 3}, {4}}]
Pair == [node |-> 1..2, edge |-> {{1, 2}}]

ASSUME IsUndirectedGraph(Islands) /\ ~IsLoopFreeUndirectedGraph(Islands)
ASSUME IsLoopFreeUndirectedGraph(Pair) /\ ~IsUndirectedGraph([node |-> 1..3, edge |-> {1..3}])
ASSUME Cardinality(UndirectedSubgraph(Pair)) = 5 /\ Cardinality(UndirectedGraphs(1..2)) = 8
ASSUME <<2, 1, 2>> \in Path(Pair) /\ <<1, 1>> \notin Path(Pair)
ASSUME SimplePath(Pair) = {<<1>>, <<2>>, <<1, 2>>, <<2, 1>>}
ASSUME AreConnectedIn(3, 1, Islands) /\ AreConnectedIn(5, 5, Islands)
ASSUME ~AreConnectedIn(3, 4, Islands)
ASSUME ConnectedComponents(Islands) = {1..3, {4}, {5}}
ASSUME IsStronglyConnected(Pair) /\ ~IsStronglyConnected(Islands)
ASSUME ~IsStronglyConnected([node |-> {}, edge |-> {}])
====
