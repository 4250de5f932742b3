---- MODULE Naturals ----
Nat == PRIMITIVE
a + b == PRIMITIVE
a - b == PRIMITIVE
a * b == PRIMITIVE
a ^ b == PRIMITIVE
a < b == PRIMITIVE
a > b == PRIMITIVE
a <= b == PRIMITIVE
a >= b == PRIMITIVE
a % b == PRIMITIVE
a \div b == PRIMITIVE
a .. b == PRIMITIVE
====
