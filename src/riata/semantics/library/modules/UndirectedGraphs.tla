---- MODULE UndirectedGraphs ----
\* A graph is a record: `node` is a set, and `edge` a set of sets of one or two nodes.
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE RiataWalks
LOCAL FoldLeft(op(_, _), base, seq) == PRIMITIVE
LOCAL SetToSeq(S) == PRIMITIVE

LOCAL Joins(link, nodes) == link \in SUBSET nodes /\ Cardinality(link) \in {1, 2}
LOCAL Neighbours(g, x) == {y \in g.node : {x, y} \in g.edge}
LOCAL Component(g, x) == {x} \cup Beyond(x, LAMBDA y : Neighbours(g, y), g.node)

UndirectedGraphs(nodes) == [edge : SUBSET {{x, y} : x, y \in nodes}, node : {nodes}]

IsUndirectedGraph(g) == DOMAIN g = {"edge", "node"} /\ \A link \in g.edge : Joins(link, g.node)
IsLoopFreeUndirectedGraph(g) == IsUndirectedGraph(g) /\ \A link \in g.edge : Cardinality(link) = 2

UndirectedSubgraph(g) ==
    UNION {[edge : SUBSET {link \in g.edge : Joins(link, kept)}, node : {kept}]
           : kept \in SUBSET g.node}

\* Infinite, so good only for testing membership.
Path(g) == {p \in Seq(g.node) : Len(p) > 0 /\ \A i \in 2..Len(p) : {p[i - 1], p[i]} \in g.edge}
SimplePath(g) == PathsWithoutRepeats(LAMBDA x : Neighbours(g, x), g.node)

AreConnectedIn(x, y, g) == x \in g.node /\ y \in Component(g, x)

ConnectedComponents(g) ==
    LET Cover(parts, x) == IF \E part \in parts : x \in part THEN parts
                           ELSE parts \cup {Component(g, x)}
    IN  FoldLeft(Cover, {}, SetToSeq(g.node))

IsStronglyConnected(g) == g.node # {} /\ g.node = Component(g, CHOOSE x \in g.node : TRUE)
====
