---- MODULE DyadicRationalsCases ----
EXTENDS DyadicRationals

Quarter == Half(Half(One))

ASSUME Quarter = [num |-> 1, den |-> 4] /\ Half(Zero) = Zero
ASSUME Add(Quarter, Quarter) = Half(One) /\ Add(Half(One), Half(One)) = One
ASSUME Add(Zero, Quarter) = Quarter /\ Add(Quarter, Zero) = Quarter
ASSUME IsDyadicRational(One) /\ IsDyadicRational(Quarter)
ASSUME ~IsDyadicRational([num |-> 1, den |-> 6])
ASSUME PrettyPrint(Zero) = "0" /\ PrettyPrint(One) = "1" /\ PrettyPrint(Add(One, One)) = "2/1"
ASSUME PrettyPrint(Add(Quarter, Half(One))) = "3/4"
====
