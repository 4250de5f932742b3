---- MODULE FiniteSetsExt ----
EXTENDS Integers, FiniteSets, Folds, Functions
LOCAL FoldLeft(op(_, _), base, seq) == PRIMITIVE
LOCAL SetToSeq(S) == PRIMITIVE
LOCAL Reject(reason, val) == PRIMITIVE

FoldSet(op(_, _), base, S) == FoldLeft(LAMBDA acc, x : op(x, acc), base, SetToSeq(S))
ReduceSet(op(_, _), S, base) == FoldSet(op, base, S)
MapThenSumSet(F(_), S) == FoldLeft(LAMBDA sum, x : sum + F(x), 0, SetToSeq(S))
SumSet(S) == FoldLeft(LAMBDA sum, x : sum + x, 0, SetToSeq(S))
ProductSet(S) == FoldLeft(LAMBDA product, x : product * x, 1, SetToSeq(S))

FlattenSet(sets) == UNION sets
SymDiff(S, T) == (S \cup T) \ (S \cap T)
Quantify(S, Test(_)) == Cardinality({x \in S : Test(x)})

\* Integers are adjacent in the order of values: if both ends are integers, all elements are.
LOCAL Ascending(S, complaint) ==
    LET s == SetToSeq(S)
    IN  IF S # {} /\ s[1] <= s[Cardinality(S)] THEN s ELSE Reject(complaint, S)
Min(S) == Ascending(S, "Min needs a set that is not empty")[1]
Max(S) == Ascending(S, "Max needs a set that is not empty")[Cardinality(S)]

kSubset(k, S) == PRIMITIVE

Choices(sets) ==
    FoldLeft(LAMBDA picks, S : {pick \cup {x} : pick \in picks, x \in S}, {{}}, SetToSeq(sets))

ChooseUnique(S, Test(_)) ==
    LET found == {x \in S : Test(x)}
    IN  IF Cardinality(found) = 1 THEN CHOOSE x \in found : TRUE
        ELSE Reject("ChooseUnique needs exactly one element to pass its test", found)
====
