---- MODULE Bitwise ----
LOCAL INSTANCE Naturals
LOCAL Reject(reason, val) == PRIMITIVE

a & b == PRIMITIVE
a | b == PRIMITIVE
a ^^ b == PRIMITIVE

\* Flips each bit up to the highest that is set.
RECURSIVE Not(_)
Not(n) ==
    CASE n > 0 -> 2 * Not(n \div 2) + (1 - (n % 2))
      [] n = 0 -> 0
      [] OTHER -> Reject("Not needs a natural number", n)

shiftR(n, places) ==
    IF n >= 0 /\ places >= 0 THEN n \div (2 ^ places)
    ELSE Reject("shiftR needs two natural numbers", <<n, places>>)
====
