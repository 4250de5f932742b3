---- MODULE TLCCases ----
EXTENDS Integers, Sequences, FiniteSets, TLC

ASSUME Print("note", 7) = 7 /\ PrintT(<<1, "two">>)
ASSUME Assert(1 < 2, "never shown")
ASSUME JavaTime > 1700000000
ASSUME (1 :> "a" @@ 2 :> "b" @@ 1 :> "c") = <<"a", "b">>
ASSUME TLCEval({1} \cup {2}) = {1, 2}
ASSUME Permutations({}) = {<<>>}
ASSUME Permutations({"a", "b"}) = {[a |-> "a", b |-> "b"], [a |-> "b", b |-> "a"]}
ASSUME Permutations(1..4) = {f \in [1..4 -> 1..4] : {f[i] : i \in 1..4} = 1..4}
ASSUME SortSeq(<<>>, <) = <<>>
ASSUME SortSeq(<<3, 1, 2, 1>>, <) = <<1, 1, 2, 3>>
ASSUME SortSeq(<<3, 1, 2>>, >) = <<3, 2, 1>>
ASSUME SortSeq(<<21, 12, 25, 10>>, LAMBDA a, b : a \div 10 < b \div 10) = <<12, 10, 21, 25>>
ASSUME SortSeq(<<21, 12, 25, 10>>, LAMBDA a, b : a \div 10 <= b \div 10) = <<10, 12, 25, 21>>
ASSUME SortSeq(<<{1, 2}, {3}, {1}>>, LAMBDA a, b : a \subseteq b) = <<{1, 2}, {3}, {1}>>
ASSUME ToString(-12) = "-12" /\ ToString(TRUE) = "TRUE" /\ ToString("a") = "\"a\""
ASSUME ToString(<<{1, 2}, [k |-> 3]>>) = "<<{1, 2}, [k |-> 3]>>"
ASSUME ToString(0 :> 1 @@ 5 :> 2) = "(0 :> 1 @@ 5 :> 2)"
ASSUME RandomElement({9}) = 9 /\ RandomElement(1..2000000000) \in 1..2000000000
ASSUME RandomElement([1..60 -> 1..9]) \in [1..60 -> 1..9]
ASSUME TLCSet(4, "first") /\ TLCSet(4, {5}) /\ TLCGet(4) = {5}
ASSUME TLCSet("s:tally", 2) /\ TLCGet("s:tally") = 2
ASSUME TLCGet("config").mode = "bfs" /\ TLCGet("config").deadlock
ASSUME TLCGet("-Dtlc2.tool.impl.Tool.cdot") = "true" /\ TLCGet("-Dunknown") = "-Dunknown"
ASSUME TLCGet("-Dfile.separator") \in {"/", "\\"}
ASSUME DOMAIN TLCGet("revision") = {"calver", "count", "date", "tag", "timestamp"}
====
