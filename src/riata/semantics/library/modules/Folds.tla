---- MODULE Folds ----
LOCAL INSTANCE Sequences
LOCAL FoldLeft(op(_, _), base, seq) == PRIMITIVE
LOCAL SetToSeq(S) == PRIMITIVE
LOCAL Reject(reason, val) == PRIMITIVE

\* The element that is picked first is combined last, so the order is settled before the fold.
MapThenFoldSet(op(_, _), base, F(_), Pick(_), S) ==
    LET Take(plan, ignored) ==
            LET x == Pick(plan.left)
            IN  IF x \in plan.left THEN [left |-> plan.left \ {x}, order |-> <<x>> \o plan.order]
                ELSE Reject("MapThenFoldSet needs an operator that picks an element of its set", x)
        order == FoldLeft(Take, [left |-> S, order |-> <<>>], SetToSeq(S)).order
    IN  FoldLeft(LAMBDA acc, x : op(F(x), acc), base, order)
====
