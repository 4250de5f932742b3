---- MODULE CombinatoricsCases ----
EXTENDS Combinatorics

ASSUME factorial[0] = 1 /\ factorial[10] = 3628800
ASSUME [k \in 1..7 |-> choose(5, k - 1)] = <<1, 5, 10, 10, 5, 1, 0>>
ASSUME choose(0, 0) = 1 /\ choose(30, 15) = 155117520
====
