---- MODULE Reals ----
EXTENDS Integers
LOCAL Refuse(reason) == PRIMITIVE

Real == Refuse("real numbers cannot be evaluated: replace Real in the cfg, as in  Real <- Times")
a / b == Refuse("real numbers cannot be evaluated: / divides reals, and \\div divides integers")
Infinity == Refuse("real numbers cannot be evaluated: replace Infinity in the cfg")
====
