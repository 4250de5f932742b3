---- MODULE Bags ----
EXTENDS TLC
LOCAL INSTANCE Naturals
LOCAL IsFunction(val) == PRIMITIVE
LOCAL IsInteger(val) == PRIMITIVE
LOCAL FoldLeft(op(_, _), base, seq) == PRIMITIVE
LOCAL SetToSeq(S) == PRIMITIVE

EmptyBag == <<>>
IsABag(bag) == IsFunction(bag) /\ \A x \in DOMAIN bag : IsInteger(bag[x]) /\ bag[x] > 0
BagToSet(bag) == DOMAIN bag
SetToBag(S) == [x \in S |-> 1]
CopiesIn(x, bag) == IF x \in DOMAIN bag THEN bag[x] ELSE 0
BagIn(x, bag) == CopiesIn(x, bag) > 0
BagCardinality(bag) == FoldLeft(LAMBDA sum, x : sum + bag[x], 0, SetToSeq(DOMAIN bag))

a (+) b == [x \in (DOMAIN a) \cup (DOMAIN b) |-> CopiesIn(x, a) + CopiesIn(x, b)]
a (-) b == [x \in {y \in DOMAIN a : a[y] > CopiesIn(y, b)} |-> a[x] - CopiesIn(x, b)]
a \sqsubseteq b == \A x \in DOMAIN a : a[x] <= CopiesIn(x, b)

BagUnion(bags) == FoldLeft(LAMBDA sum, bag : sum (+) bag, EmptyBag, SetToSeq(bags))

SubBag(bag) ==
    LET WithSome(parts, x) == parts \cup {part @@ (x :> n) : part \in parts, n \in 1..bag[x]}
    IN  FoldLeft(WithSome, {EmptyBag}, SetToSeq(DOMAIN bag))

BagOfAll(F(_), bag) ==
    FoldLeft(LAMBDA images, x : images (+) (F(x) :> bag[x]), EmptyBag, SetToSeq(DOMAIN bag))
====
