---- MODULE SequencesExt ----
\* What is written with Len, SubSeq and \o alone also works on strings.
EXTENDS Sequences, Naturals, FiniteSets, FiniteSetsExt, Folds, Functions, Bags, TLC
LOCAL Reject(reason, val) == PRIMITIVE

SetToSeq(S) == PRIMITIVE
FoldLeft(op(_, _), base, seq) == PRIMITIVE

LOCAL Take(s, n) == SubSeq(s, 1, n)
LOCAL Drop(s, n) == SubSeq(s, n + 1, Len(s))
LOCAL Indices(s) == SetToSeq(1..Len(s))

\* Ends and single places

Cons(x, s) == <<x>> \o s
Snoc(x, s) == Append(s, x)
Front(s) == Take(s, Len(s) - 1)
Last(s) == s[Len(s)]
Reverse(s) == LET mirror == Len(s) + 1 IN [i \in 1..Len(s) |-> s[mirror - i]]
InsertAt(s, i, x) == Append(Take(s, i - 1), x) \o Drop(s, i - 1)
ReplaceAt(s, i, x) == [s EXCEPT ![i] = x]
RemoveAt(s, i) == Take(s, i - 1) \o Drop(s, i)
SeqMod(i, n) == ((i - 1) % n) + 1

\* Folds

FoldRight(op(_, _), s, base) == FoldLeft(LAMBDA acc, x : op(x, acc), base, Reverse(s))
FoldLeftDomain(op(_, _), base, s) == FoldLeft(op, base, Indices(s))
FoldRightDomain(op(_, _), s, base) == FoldRight(op, Indices(s), base)
FoldSeq(op(_, _), base, s) == FoldLeft(LAMBDA acc, i : op(s[i], acc), base, SetToSeq(DOMAIN s))

\* Sets and bags

ToSet(s) == {s[i] : i \in DOMAIN s}
ToBag(s) == [x \in ToSet(s) |-> Cardinality({i \in DOMAIN s : x = s[i]})]
SetToSortSeq(S, Precedes(_, _)) == SortSeq(SetToSeq(S), Precedes)

LOCAL Lengthen(seqs, S) == UNION {{Append(s, x) : x \in S \ ToSet(s)} : s \in seqs}
SetToSeqs(S) == FoldLeft(LAMBDA seqs, ignored : Lengthen(seqs, S), {<<>>}, SetToSeq(S))
SetToAllKPermutations(S) ==
    FoldLeft(LAMBDA seqs, ignored : {<<>>} \cup Lengthen(seqs, S), {<<>>}, SetToSeq(S))

TupleOf(S, n) == [1..n -> S]
SeqOf(S, n) == UNION {TupleOf(S, length) : length \in 0..n}
BoundedSeq(S, n) == SeqOf(S, n)

\* Searching. A search stops at its first hit, and gives 0 if there is none.

Contains(s, x) == \E i \in 1..Len(s) : x = s[i]
IsSorted(s, Precedes(_, _)) == \A i \in 1..Len(s) : \A j \in (i + 1)..Len(s) : Precedes(s[i], s[j])

LOCAL Within(s, from, to) ==
    \/ 1 <= from /\ to <= Len(s)
    \/ Reject("the range to search must lie within the sequence", <<from, to, s>>)

SelectInSubSeq(s, from, to, Test(_)) ==
    LET hit == CHOOSE i \in from..(to + 1) : i > to \/ Test(s[i])
    IN  IF from <= to /\ Within(s, from, to) /\ hit <= to THEN hit ELSE 0

SelectLastInSubSeq(s, from, to, Test(_)) ==
    LET hit == to - (CHOOSE k \in 0..((to + 1) - from) : to - k < from \/ Test(s[to - k]))
    IN  IF from <= to /\ Within(s, from, to) /\ hit >= from THEN hit ELSE 0

SelectInSeq(s, Test(_)) == SelectInSubSeq(s, 1, Len(s), Test)
SelectLastInSeq(s, Test(_)) == SelectLastInSubSeq(s, 1, Len(s), Test)

Remove(s, x) == SelectSeq(s, LAMBDA item : item # x)
RemoveFirstMatch(s, Test(_)) == LET i == SelectInSeq(s, Test) IN IF i = 0 THEN s ELSE RemoveAt(s, i)
RemoveFirst(s, x) == RemoveFirstMatch(s, LAMBDA item : item = x)
ReplaceAll(s, old, new) == [i \in 1..Len(s) |-> IF s[i] # old THEN s[i] ELSE new]

\* Prefixes and suffixes

IsPrefix(s, t) == Len(s) <= Len(t) /\ s = Take(t, Len(s))
IsSuffix(s, t) == Len(s) <= Len(t) /\ s = Drop(t, Len(t) - Len(s))
IsStrictPrefix(s, t) == Len(s) < Len(t) /\ IsPrefix(s, t)
IsStrictSuffix(s, t) == Len(s) < Len(t) /\ IsSuffix(s, t)
Prefixes(s) == {Take(s, n) : n \in 0..Len(s)}
Suffixes(s) == {Drop(s, n) : n \in 0..Len(s)}

LongestCommonPrefix(S) ==
    LET one == CHOOSE s \in S : TRUE
        Agree(i) == \A s \in S : i <= Len(s) /\ SubSeq(s, i, i) = SubSeq(one, i, i)
    IN  IF S = {} THEN Reject("LongestCommonPrefix needs a set that is not empty", S)
        ELSE Take(one, CHOOSE n \in 0..Len(one) : n = Len(one) \/ ~Agree(n + 1))

CommonPrefixes(S) == IF S = {} THEN {} ELSE Prefixes(LongestCommonPrefix(S))

\* Combining

FlattenSeq(seqs) ==
    IF Len(seqs) = 0 THEN seqs ELSE FoldLeft(LAMBDA all, s : all \o s, Head(seqs), Tail(seqs))

Zip(s, t) == [i \in 1..(IF Len(t) < Len(s) THEN Len(t) ELSE Len(s)) |-> <<s[i], t[i]>>]

\* Each item comes wrapped in a sequence of its own.
Interleave(s, t) ==
    CASE Len(s) # Len(t) -> Reject("Interleave needs two sequences of the same length", <<s, t>>)
      [] Len(s) = 0      -> <<<<>>, <<>>>>
      [] OTHER -> [i \in 1..(2 * Len(s)) |-> <<(IF i % 2 = 1 THEN s ELSE t)[(i + 1) \div 2]>>]

\* Subsequences

SubSeqs(s) == UNION {Prefixes(rest) : rest \in Suffixes(s)}
AllSubSeqs(s) == FoldLeft(LAMBDA seqs, x : seqs \cup {Append(t, x) : t \in seqs}, {<<>>}, s)

LOCAL Starts(part, s) ==
    {i \in 1..((Len(s) + 1) - Len(part)) : part = SubSeq(s, i, (i + Len(part)) - 1)}

IndexFirstSubSeq(part, s) ==
    LET starts == Starts(part, s)
    IN  IF starts # {} THEN CHOOSE i \in starts : TRUE
        ELSE Reject("IndexFirstSubSeq needs its first argument to occur in its second", <<part, s>>)

ReplaceSubSeqAt(i, new, old, s) == Take(s, i - 1) \o new \o Drop(s, (i + Len(old)) - 1)

ReplaceFirstSubSeq(new, old, s) ==
    LET starts == Starts(old, s)
    IN  IF starts = {} THEN s ELSE ReplaceSubSeqAt(CHOOSE i \in starts : TRUE, new, old, s)

\* Of occurrences that overlap, the leftmost wins. An empty `old` occurs before each item.
ReplaceAllSubSeqs(new, old, s) ==
    LET Replace(done, i) ==
            IF i <= done.read \/ i > Len(s) THEN done
            ELSE [out  |-> done.out \o SubSeq(s, done.read + 1, i - 1) \o new,
                  read |-> (i + Len(old)) - 1]
        end == FoldLeft(Replace, [out |-> Take(s, 0), read |-> 0], SetToSeq(Starts(old, s)))
    IN  IF s = old THEN new ELSE end.out \o Drop(s, end.read)
====
