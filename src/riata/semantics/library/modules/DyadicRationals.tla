---- MODULE DyadicRationals ----
\* Fractions [num |-> n, den |-> d], where d is a power of two.
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL a & b == PRIMITIVE
LOCAL ToString(val) == PRIMITIVE

LOCAL Lowest(num, den) ==
    LET RECURSIVE Gcd(_, _)
        Gcd(a, b) == IF b = 0 THEN a ELSE Gcd(b, a % b)
        common == Gcd(num, den)
    IN  [num |-> num \div common, den |-> den \div common]

Zero == [num |-> 0, den |-> 1]
One == [num |-> 1, den |-> 1]
IsDyadicRational(p) == p.den > 0 /\ (p.den & (p.den - 1)) = 0
Half(p) == Lowest(p.num, 2 * p.den)
Add(p, q) == IF p = Zero THEN q ELSE Lowest(p.num * q.den + q.num * p.den, p.den * q.den)
PrettyPrint(p) == ToString(p.num) \o (IF p \in {Zero, One} THEN "" ELSE "/" \o ToString(p.den))
====
