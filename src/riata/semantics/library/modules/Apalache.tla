---- MODULE Apalache ----
LOCAL INSTANCE Naturals
LOCAL FoldLeft(op(_, _), base, seq) == PRIMITIVE
LOCAL SetToSeq(S) == PRIMITIVE
LOCAL Refuse(reason) == PRIMITIVE

\* Arguments are passed by name, so this assigns wherever the equation would.
target := value == target = value

Gen(size) == Refuse("Gen stands for infinitely many values, so it needs --engine symbolic")
Guess(S) == CHOOSE element \in S : TRUE

SetAsFun(pairs) ==
    [key \in {pair[1] : pair \in pairs} |-> (CHOOSE pair \in pairs : pair[1] = key)[2]]
MkSeq(length, Item(_)) == [i \in 1..length |-> Item(i)]
FunAsSeq(f, length, capacity) == [i \in {j \in 1..capacity : j <= length} |-> f[i]]

ApaFoldSet(op(_, _), base, S) == FoldLeft(op, base, SetToSeq(S))
ApaFoldSeqLeft(op(_, _), base, seq) == FoldLeft(op, base, seq)
Repeat(Step(_, _), times, base) == FoldLeft(Step, base, SetToSeq(1..times))

\* Hints for Apalache's encoding, which change no value.
Skolem(formula) == formula
Expand(S) == S
ConstCardinality(formula) == formula
====
