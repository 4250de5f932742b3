---- MODULE ApalacheCases ----
EXTENDS Integers, Sequences, Apalache

Digits(number, digit) == 10 * number + digit

ASSUME (1 := 1) /\ ~(1 := 2)
ASSUME Guess({3, 4}) \in {3, 4}
ASSUME SetAsFun({<<"a", 1>>, <<"b", 2>>}) = [a |-> 1, b |-> 2] /\ SetAsFun({}) = <<>>
ASSUME SetAsFun({<<1, 5>>, <<1, 6>>}) \in {<<5>>, <<6>>}
ASSUME MkSeq(3, LAMBDA i : i * i) = <<1, 4, 9>> /\ MkSeq(0, LAMBDA i : i) = <<>>
ASSUME FunAsSeq([i \in 0..9 |-> 2 * i], 2, 5) = <<2, 4>>
ASSUME FunAsSeq([i \in 0..9 |-> 2 * i], 5, 1) = <<2>>
ASSUME ApaFoldSet(Digits, 9, {2, 1}) = 912 /\ ApaFoldSet(Digits, 9, {}) = 9
ASSUME ApaFoldSeqLeft(Digits, 9, <<2, 1, 2>>) = 9212
ASSUME Repeat(Digits, 3, 9) = 9123 /\ Repeat(Digits, 0, 9) = 9
ASSUME Skolem(\E S \in Expand(SUBSET {1}) : ConstCardinality(1 \in S))
====
