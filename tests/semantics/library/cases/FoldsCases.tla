---- MODULE FoldsCases ----
EXTENDS Integers, Sequences, Folds

Least(S) == CHOOSE x \in S : \A y \in S : x <= y
Greatest(S) == CHOOSE x \in S : \A y \in S : x >= y
Push(x, s) == <<x>> \o s

ASSUME MapThenFoldSet(Push, <<0>>, LAMBDA x : 10 * x, Least, 1..3) = <<10, 20, 30, 0>>
ASSUME MapThenFoldSet(Push, <<0>>, LAMBDA x : x, Greatest, 1..3) = <<3, 2, 1, 0>>
ASSUME MapThenFoldSet(+, 5, LAMBDA x : x, Least, {}) = 5
====
