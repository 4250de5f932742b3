---- MODULE Integers ----
EXTENDS Naturals
Int == PRIMITIVE
-. a == PRIMITIVE
====
