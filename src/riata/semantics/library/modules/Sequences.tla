---- MODULE Sequences ----
LOCAL INSTANCE Naturals
LOCAL SetToSeq(S) == PRIMITIVE

Seq(S) == PRIMITIVE
Len(s) == PRIMITIVE
s \o t == PRIMITIVE
Append(s, e) == PRIMITIVE
Head(s) == PRIMITIVE
Tail(s) == PRIMITIVE
SubSeq(s, m, n) == PRIMITIVE

SelectSeq(s, Test(_)) ==
    LET kept == SetToSeq({i \in 1..Len(s) : Test(s[i])})
    IN  [j \in DOMAIN kept |-> s[kept[j]]]
====
