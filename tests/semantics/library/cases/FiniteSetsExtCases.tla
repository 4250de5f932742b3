---- MODULE FiniteSetsExtCases ----
EXTENDS Sequences, FiniteSetsExt

ASSUME FoldSet(LAMBDA x, s : Append(s, x), <<>>, {-1, 2, 10}) = <<-1, 2, 10>>
ASSUME ReduceSet(-, 1..3, 10) = -8
ASSUME SumSet({}) = 0 /\ SumSet(1..30000) = 450015000
ASSUME ProductSet({}) = 1 /\ ProductSet(2..5) = 120
ASSUME MapThenSumSet(LAMBDA x : x * x, -2..2) = 10
ASSUME FlattenSet({{1}, {2, 3}}) = 1..3 /\ SymDiff(1..3, 3..4) = {1, 2, 4}
ASSUME Quantify(1..10, LAMBDA x : x % 3 = 0) = 3
ASSUME Max({-7, 3, 12}) = 12 /\ Min({-7, 3, 12}) = -7 /\ Max({4}) = 4
ASSUME \A k \in -1..6 : {S : S \in kSubset(k, 1..5)} = {S \in SUBSET (1..5) : Cardinality(S) = k}
ASSUME Cardinality(kSubset(2, 1..40)) = 780 /\ Cardinality(kSubset(39, 1..40)) = 40
ASSUME Choices({{1, 2}, {2, 3}}) = {{1, 2}, {1, 3}, {2}, {2, 3}}
ASSUME Choices({}) = {{}} /\ Choices({{}, {1}}) = {}
ASSUME ChooseUnique(1..9, LAMBDA x : x * x = 49) = 7
====
