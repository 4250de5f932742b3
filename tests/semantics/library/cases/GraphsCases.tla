---- MODULE GraphsCases ----
EXTENDS Graphs

Chain == [node |-> 1..3, edge |-> {<<1, 2>>, <<2, 3>>}]
Ring == [node |-> 1..3, edge |-> {<<1, 2>>, <<2, 3>>, <<3, 1>>}]
Loop == [node |-> {1}, edge |-> {<<1, 1>>}]

ASSUME IsDirectedGraph(EmptyGraph) /\ ~IsDirectedGraph([node |-> {1}, edge |-> {<<1, 2>>}])
ASSUME ~IsDirectedGraph([node |-> {}, edge |-> {}, label |-> 1])
ASSUME Cardinality(Graphs(1..2)) = 16 /\ Ring \in Graphs(1..3)
ASSUME Transpose(Chain).edge = {<<2, 1>>, <<3, 2>>}
ASSUME IsUndirectedGraph(GraphUnion(Chain, Transpose(Chain))) /\ ~IsUndirectedGraph(Chain)
ASSUME DirectedSubgraph(Loop) = {EmptyGraph, [node |-> {1}, edge |-> {}], Loop}
ASSUME Cardinality(DirectedSubgraph(Chain)) = 13 /\ Cardinality(UndirectedSubgraph(Chain)) = 8
ASSUME Successors(Chain, 2) = {3} /\ Predecessors(Chain, 2) = {1}
ASSUME AllSuccessors(Chain, {1, 2}) = {2, 3} /\ AllPredecessors(Chain, {1, 2}) = {1}
ASSUME Descendants(Chain, 1) = {2, 3} /\ Ancestors(Chain, 2) = {1} /\ Ancestors(Ring, 2) = 1..3
ASSUME InDegree(Chain, 1) = 0 /\ OutDegree(Chain, 1) = 1
ASSUME Roots(Chain) = {1} /\ Leaves(Chain) = {3} /\ Roots(Ring) = {}
ASSUME <<3, 1, 2, 3>> \in Path(Ring) /\ <<2, 1>> \notin Path(Ring) /\ <<>> \notin Path(Ring)
ASSUME SimplePath(Chain) = {<<1>>, <<2>>, <<3>>, <<1, 2>>, <<2, 3>>, <<1, 2, 3>>}
ASSUME SimplePath(Loop) = {<<1>>} /\ SimplePath(EmptyGraph) = {}
ASSUME AreConnectedIn(1, 3, Chain) /\ ~AreConnectedIn(3, 1, Chain) /\ ~AreConnectedIn(9, 9, Chain)
ASSUME ConnectionsIn(Chain) = [a, b \in 1..3 |-> a <= b]
ASSUME IsStronglyConnected(Ring) /\ IsStronglyConnected(EmptyGraph) /\ ~IsStronglyConnected(Chain)
ASSUME IsTreeWithRoot(Chain, 3) /\ ~IsTreeWithRoot(Chain, 1) /\ ~IsTreeWithRoot(EmptyGraph, 1)
ASSUME HasCycle(Ring) /\ HasCycle(Loop) /\ IsDag(Chain) /\ ~IsDag(Ring)
ASSUME IsBipartiteWithPartitions(Chain, {1, 3}, {2})
ASSUME ~IsBipartiteWithPartitions(Ring, {1, 3}, {2})

\* There are 25 acyclic, 18 strongly connected and 3 inward trees with a given root on three nodes.
LoopFree == {g \in Graphs(1..3) : \A n \in 1..3 : <<n, n>> \notin g.edge}
ASSUME Quantify(LoopFree, IsDag) = 25 /\ Quantify(LoopFree, IsStronglyConnected) = 18
ASSUME Quantify(LoopFree, LAMBDA g : IsTreeWithRoot(g, 1)) = 3
====
