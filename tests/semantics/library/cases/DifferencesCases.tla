---- MODULE DifferencesCases ----
EXTENDS Bitwise, BagsTheorems, Combinatorics, IOUtils, Json, SequencesExt, SVG, TLCExt

\* Where TLC gives another value, or none. It agrees with the other modules in this folder.
ASSUME factorial[25] = 15511210043330985984000000 /\ choose(100, 3) * 2 ^ 40 > 2 ^ 57
ASSUME ((2 ^ 70 + 5) & (2 ^ 70 + 6)) = 2 ^ 70 + 4 /\ Not(2 ^ 70) = 2 ^ 70 - 1
ASSUME shiftR(2 ^ 70, 68) = 4 /\ atoi("12345678901234567890") = 12345678901234567890
ASSUME SetToSeq({"pear", "apple"}) = <<"apple", "pear">>
ASSUME ToString(1..3) = "{1, 2, 3}" /\ ToString([z |-> 1, y |-> 2]) = "[y |-> 2, z |-> 1]"
ASSUME IsSuffix("pe", "rope") /\ Suffixes("ab") = {"", "b", "ab"}
ASSUME kSubset(2, 1..5) = {S \in SUBSET (1..5) : Cardinality(S) = 2}
ASSUME AntiFunction(<<"x", "x">>) = [x |-> 1]
ASSUME ToJsonObject(<<7>>) = "[7]"
ASSUME Scaling(2, <<1, 3>>) = <<2, 6>> /\ Scaling(0, <<1>>) = EmptyBag
ASSUME SeqToBag(<<"a", "b", "a">>) = [a |-> 2, b |-> 1]
ASSUME RandomElement(SUBSET (1..200)) \subseteq 1..200
ASSUME RandomElement([a : [1..40 -> BOOLEAN], b : {7}]).b = 7
ASSUME TLCDefer(1 \div 0) /\ PickSuccessor(TRUE)
ASSUME TLCSet(1, "x") /\ TLCSet("s:a", 2) /\ TLCGet("all") = <<<<"x">>>>
ASSUME TLCGet("all:named") = ("s:a" :> <<2>>)
ASSUME /\ IOSerialize({TLCModelValue("m"), "m"}, "names.bin", FALSE)
       /\ IODeserialize("names.bin", FALSE) = {TLCModelValue("m"), "m"}
ASSUME SVGElemToString(SVGElem("a", [title |-> "it's"], <<>>, "x < y & z"))
           = "<a title='it&#x27;s'>x &lt; y &amp; z</a>"
====
