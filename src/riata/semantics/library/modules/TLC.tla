---- MODULE TLC ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL FoldLeft(op(_, _), base, seq) == PRIMITIVE
LOCAL SetToSeq(S) == PRIMITIVE
LOCAL Refuse(reason) == PRIMITIVE

Print(out, val) == PRIMITIVE
PrintT(out) == PRIMITIVE
Assert(val, out) == PRIMITIVE
JavaTime == PRIMITIVE
TLCGet(key) == PRIMITIVE
TLCSet(key, val) == PRIMITIVE
key :> val == PRIMITIVE
f @@ g == PRIMITIVE
RandomElement(S) == PRIMITIVE
ToString(val) == PRIMITIVE
TLCEval(val) == val
Any == Refuse("TLC's Any, the set of all values, is not supported")

Permutations(S) ==
    LET Extend(f, x) == {f @@ (x :> y) : y \in S \ {f[k] : k \in DOMAIN f}}
    IN  FoldLeft(LAMBDA partial, x : UNION {Extend(f, x) : f \in partial}, {<<>>}, SetToSeq(S))

\* Each item moves left past those that it precedes. Any other method would differ from TLC on ties
\* and where Precedes is not a total order.
SortSeq(s, Precedes(_, _)) ==
    LET Insert(sorted, x) ==
            LET n == Len(sorted)
                passed == CHOOSE k \in 0..n : k = n \/ ~Precedes(x, sorted[n - k])
            IN  Append(SubSeq(sorted, 1, n - passed), x) \o SubSeq(sorted, n - passed + 1, n)
    IN  IF \E i \in 2..Len(s) : Precedes(s[i], s[i - 1]) THEN FoldLeft(Insert, <<>>, s) ELSE s
====
