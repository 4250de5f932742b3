---- MODULE VectorClocks ----
EXTENDS Naturals, Sequences, Functions
LOCAL CausalIndices(stamps) == PRIMITIVE

\* Each entry must be ahead of every earlier one at some node. A node that a clock omits is at 0.
IsCausalOrder(log, Clock(_)) ==
    \A i \in 2..Len(log) : \A late \in {Clock(log[i])} :
        \A j \in 1..(i - 1) : \A early \in {Clock(log[j])} :
            \E n \in DOMAIN late : late[n] > IF n \in DOMAIN early THEN early[n] ELSE 0

CausalOrder(log, Clock(_), NodeOf(_), NodesIn(_)) ==
    LET Stamp(node, clock) == <<node, clock[node], [n \in NodesIn(clock) |-> clock[n]]>>
        order == CausalIndices([i \in 1..Len(log) |-> Stamp(NodeOf(log[i]), Clock(log[i]))])
    IN  [i \in 1..Len(log) |-> log[order[i]]]
====
