---- MODULE Graphs ----
\* A graph is a record: `node` is a set, and `edge` a set of pairs <<from, to>>.
EXTENDS Naturals, Sequences, FiniteSets, SequencesExt, Relation
LOCAL INSTANCE RiataWalks

EmptyGraph == [edge |-> {}, node |-> {}]
Graphs(nodes) == [edge : SUBSET (nodes \X nodes), node : {nodes}]
GraphUnion(g, h) == [edge |-> g.edge \cup h.edge, node |-> g.node \cup h.node]
Transpose(g) == [edge |-> {<<arc[2], arc[1]>> : arc \in g.edge}, node |-> g.node]

IsDirectedGraph(g) == DOMAIN g = {"edge", "node"} /\ \A arc \in g.edge : arc \in g.node \X g.node
IsUndirectedGraph(g) == IsDirectedGraph(g) /\ g = Transpose(g)

DirectedSubgraph(g) ==
    UNION {[edge : SUBSET {arc \in g.edge : arc \in kept \X kept}, node : {kept}]
           : kept \in SUBSET g.node}
UndirectedSubgraph(g) == {h \in DirectedSubgraph(g) : h = Transpose(h)}

Successors(g, x) == {y \in g.node : <<x, y>> \in g.edge}
Predecessors(g, x) == {y \in g.node : <<y, x>> \in g.edge}
AllSuccessors(g, xs) == {y \in g.node : \E x \in xs : <<x, y>> \in g.edge}
AllPredecessors(g, xs) == {y \in g.node : \E x \in xs : <<y, x>> \in g.edge}
Descendants(g, x) == Beyond(x, LAMBDA y : Successors(g, y), g.node)
Ancestors(g, x) == Beyond(x, LAMBDA y : Predecessors(g, y), g.node)
OutDegree(g, x) == Cardinality(Successors(g, x))
InDegree(g, x) == Cardinality(Predecessors(g, x))
Leaves(g) == g.node \ AllPredecessors(g, g.node)
Roots(g) == g.node \ AllSuccessors(g, g.node)

\* Infinite, so good only for testing membership.
Path(g) == {p \in Seq(g.node) : Len(p) > 0 /\ \A i \in 2..Len(p) : <<p[i - 1], p[i]>> \in g.edge}
SimplePath(g) == PathsWithoutRepeats(LAMBDA x : Successors(g, x), g.node)

AreConnectedIn(x, y, g) == x \in g.node /\ (x = y \/ y \in Descendants(g, x))

ConnectionsIn(g) ==
    LET linked == Closure(LAMBDA x : Successors(g, x), g.node)
    IN  [pair \in g.node \X g.node |-> pair[1] = pair[2] \/ pair \in linked]

LOCAL AllLeadTo(g, x) == g.node = {x} \cup Ancestors(g, x)

IsStronglyConnected(g) ==
    LET hub == CHOOSE x \in g.node : TRUE
    IN  g.node = {} \/ (AllLeadTo(g, hub) /\ g.node = {hub} \cup Descendants(g, hub))

\* Edges point towards the root.
IsTreeWithRoot(g, root) ==
    /\ IsDirectedGraph(g)
    /\ \A x \in g.node : OutDegree(g, x) = IF x = root THEN 0 ELSE 1
    /\ AllLeadTo(g, root)

HasCycle(g) == \E x \in g.node : x \in Descendants(g, x)
IsDag(g) == IsDirectedGraph(g) /\ ~HasCycle(g)

IsBipartiteWithPartitions(g, left, right) ==
    /\ \A x \in left : x \notin right
    /\ \A x \in g.node : x \in left \/ x \in right
    /\ \A arc \in g.edge : arc \in (left \X right) \cup (right \X left)
====
