---- MODULE BagsExt ----
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL FoldLeft(op(_, _), base, seq) == PRIMITIVE
LOCAL SetToSeq(S) == PRIMITIVE
LOCAL Reject(reason, val) == PRIMITIVE
LOCAL key :> val == PRIMITIVE
LOCAL f @@ g == PRIMITIVE

BagAdd(bag, x) == IF x \in DOMAIN bag THEN [bag EXCEPT ![x] = @ + 1] ELSE bag @@ (x :> 1)
BagRemoveAll(bag, x) == [y \in (DOMAIN bag) \ {x} |-> bag[y]]
BagRemove(bag, x) ==
    CASE x \notin DOMAIN bag -> bag
      [] bag[x] = 1          -> BagRemoveAll(bag, x)
      [] OTHER               -> [bag EXCEPT ![x] = @ - 1]

LOCAL Copies(bag, x) == IF bag[x] > 0 THEN bag[x] ELSE Reject("a bag needs positive counts", bag)
LOCAL Repeat(op(_, _), base, x, times) ==
    FoldLeft(LAMBDA acc, ignored : op(acc, x), base, SetToSeq(1..times))

FoldBag(op(_, _), base, bag) ==
    FoldLeft(LAMBDA acc, x : Repeat(op, acc, x, Copies(bag, x)), base, SetToSeq(DOMAIN bag))
SumBag(bag) == FoldLeft(LAMBDA sum, x : sum + x * Copies(bag, x), 0, SetToSeq(DOMAIN bag))
ProductBag(bag) == FoldLeft(LAMBDA all, x : all * x ^ Copies(bag, x), 1, SetToSeq(DOMAIN bag))

\* As in TLC, the copies of each element are folded from `base` on their own, these results are
\* folded from the greatest element down, and Pick has no say.
MapThenFoldBag(op(_, _), base, F(_), Pick(_), bag) ==
    LET xs == SetToSeq(DOMAIN bag)
        n == Len(xs)
        descending == [i \in 1..n |-> xs[(n + 1) - i]]
    IN  FoldLeft(LAMBDA acc, x : op(Repeat(op, base, F(x), Copies(bag, x)), acc), base, descending)
====
