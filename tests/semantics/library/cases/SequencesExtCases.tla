---- MODULE SequencesExtCases ----
EXTENDS SequencesExt

Even(n) == n % 2 = 0

ASSUME Cons(1, <<2>>) = <<1, 2>> /\ Snoc(1, <<2>>) = <<2, 1>>
ASSUME Front(<<4, 5, 6>>) = <<4, 5>> /\ Front(<<>>) = <<>> /\ Last(<<4, 5, 6>>) = 6
ASSUME Reverse(<<4, 5, 6>>) = <<6, 5, 4>> /\ Reverse(<<>>) = <<>>
ASSUME InsertAt(<<4, 5>>, 1, 9) = <<9, 4, 5>> /\ InsertAt(<<4, 5>>, 3, 9) = <<4, 5, 9>>
ASSUME ReplaceAt(<<4, 5>>, 2, 9) = <<4, 9>> /\ RemoveAt(<<4, 5, 6>>, 2) = <<4, 6>>
ASSUME [i \in 1..5 |-> SeqMod(i - 1, 3)] = <<3, 1, 2, 3, 1>>
ASSUME FoldLeft(-, 100, <<1, 2, 3>>) = 94 /\ FoldRight(-, <<1, 2, 3>>, 100) = -98
ASSUME FoldLeftDomain(Append, <<>>, <<"a", "b">>) = <<1, 2>>
ASSUME FoldRightDomain(Snoc, <<"a", "b">>, <<>>) = <<2, 1>>
ASSUME FoldSeq(Cons, <<>>, <<7, 3, 5>>) = <<5, 3, 7>>
ASSUME ToSet(<<2, 1, 2>>) = {1, 2} /\ ToBag(<<"a", "b", "a">>) = [a |-> 2, b |-> 1]
ASSUME SetToSeq({3, -1, 2}) = <<-1, 2, 3>> /\ SetToSortSeq({3, -1, 2}, >) = <<3, 2, -1>>
ASSUME SetToSeqs({}) = {<<>>} /\ SetToSeqs({7, 8}) = {<<7, 8>>, <<8, 7>>}
ASSUME SetToAllKPermutations({7, 8}) = {<<>>, <<7>>, <<8>>, <<7, 8>>, <<8, 7>>}
ASSUME TupleOf({0}, 2) = {<<0, 0>>} /\ SeqOf({0}, 2) = {<<>>, <<0>>, <<0, 0>>}
ASSUME <<3, 1>> \in BoundedSeq(1..3, 2) /\ <<3, 1, 1>> \notin BoundedSeq(1..3, 2)
ASSUME Contains(<<4, 5>>, 5) /\ ~Contains(<<>>, 5)
ASSUME IsSorted(<<1, 1, 2>>, <=) /\ ~IsSorted(<<1, 1, 2>>, <)
ASSUME ~IsSorted(<<1, 2, 3>>, LAMBDA a, b : b = a + 1)
ASSUME SelectInSeq(<<1, 2, 4>>, Even) = 2 /\ SelectInSeq(<<1>>, Even) = 0
ASSUME SelectInSeq(<<2, "never tested">>, Even) = 1 /\ SelectInSeq(<<>>, Even) = 0
ASSUME SelectLastInSeq(<<2, 4, 1>>, Even) = 2 /\ SelectLastInSeq(<<1>>, Even) = 0
ASSUME SelectInSubSeq(<<2, 1, 4, 6>>, 2, 4, Even) = 3 /\ SelectInSubSeq(<<2>>, 9, 3, Even) = 0
ASSUME SelectLastInSubSeq(<<2, 1, 4, 6>>, 2, 3, Even) = 3
ASSUME SelectLastInSubSeq(<<2, 1, 3, 6>>, 2, 3, Even) = 0
ASSUME Remove(<<1, 2, 1>>, 1) = <<2>> /\ RemoveFirst(<<1, 2, 1>>, 1) = <<2, 1>>
ASSUME RemoveFirstMatch(<<1, 2, 4>>, Even) = <<1, 4>> /\ RemoveFirst(<<1>>, 2) = <<1>>
ASSUME ReplaceAll(<<1, 2, 1>>, 1, 0) = <<0, 2, 0>>
ASSUME IsPrefix(<<1>>, <<1, 2>>) /\ ~IsPrefix(<<1, 2>>, <<1>>) /\ IsPrefix("ro", "rope")
ASSUME IsSuffix(<<2>>, <<1, 2>>) /\ ~IsSuffix(<<1>>, <<1, 2>>) /\ IsSuffix(<<>>, <<>>)
ASSUME IsStrictPrefix(<<>>, <<1>>) /\ ~IsStrictPrefix(<<1>>, <<1>>)
ASSUME IsStrictSuffix(<<>>, <<1>>) /\ ~IsStrictSuffix(<<1>>, <<1>>)
ASSUME Prefixes(<<1, 2>>) = {<<>>, <<1>>, <<1, 2>>} /\ Suffixes(<<1, 2>>) = {<<>>, <<2>>, <<1, 2>>}
ASSUME CommonPrefixes({<<1, 2>>, <<1, 3, 4>>}) = {<<>>, <<1>>} /\ CommonPrefixes({}) = {}
ASSUME LongestCommonPrefix({<<1, 2>>, <<1, 2, 4>>}) = <<1, 2>>
ASSUME LongestCommonPrefix({"lasso", "latch"}) = "la"
ASSUME FlattenSeq(<<>>) = <<>> /\ FlattenSeq(<<<<1>>, <<>>, <<2, 3>>>>) = <<1, 2, 3>>
ASSUME FlattenSeq(<<"ro", "pe">>) = "rope"
ASSUME Zip(<<1, 2, 3>>, <<"a", "b">>) = <<<<1, "a">>, <<2, "b">>>>
ASSUME Interleave(<<5, 6>>, <<7, 8>>) = <<<<5>>, <<7>>, <<6>>, <<8>>>>
ASSUME Interleave(<<>>, <<>>) = <<<<>>, <<>>>>
ASSUME SubSeqs(<<1, 2, 3>>) = {<<>>, <<1>>, <<2>>, <<3>>, <<1, 2>>, <<2, 3>>, <<1, 2, 3>>}
ASSUME AllSubSeqs(<<1, 2, 3>>) = SubSeqs(<<1, 2, 3>>) \cup {<<1, 3>>}
ASSUME IndexFirstSubSeq(<<2, 3>>, <<2, 2, 3, 2, 3>>) = 2 /\ IndexFirstSubSeq(<<>>, <<>>) = 1
ASSUME ReplaceSubSeqAt(2, <<0>>, <<2, 3>>, <<1, 2, 3, 4>>) = <<1, 0, 4>>
ASSUME ReplaceFirstSubSeq(<<0>>, <<7>>, <<1, 7, 7>>) = <<1, 0, 7>>
ASSUME ReplaceFirstSubSeq("-", "", "ab") = "-ab" /\ ReplaceFirstSubSeq("-", "z", "ab") = "ab"
ASSUME ReplaceAllSubSeqs(<<0>>, <<7, 7>>, <<7, 7, 7>>) = <<0, 7>>
ASSUME ReplaceAllSubSeqs("o", "an", "banana") = "booa"
ASSUME ReplaceAllSubSeqs("-", "", "ab") = "-a-b" /\ ReplaceAllSubSeqs("-", "", "") = "-"
====
