---- MODULE RelationCases ----
EXTENDS Relation

Digits == 1..4
Table(op(_, _)) == [a, b \in Digits |-> op(a, b)]
Divides(a, b) == b % a = 0
Follows(a, b) == b = a + 1
Differ(a, b) == a # b

ASSUME IsReflexive(Table(<=), Digits) /\ ~IsReflexiveUnder(<, Digits)
ASSUME IsIrreflexive(Table(<), Digits) /\ ~IsIrreflexiveUnder(Divides, Digits)
ASSUME IsSymmetric(Table(Differ), Digits) /\ ~IsSymmetricUnder(<, Digits)
ASSUME IsAsymmetric(Table(<), Digits) /\ ~IsAsymmetricUnder(<=, Digits)
ASSUME IsAntiSymmetric(Table(<=), Digits) /\ ~IsAntiSymmetricUnder(Differ, Digits)
ASSUME IsTransitive(Table(Divides), Digits) /\ ~IsTransitiveUnder(Follows, Digits)
ASSUME IsPartiallyOrdered(Table(Divides), Digits) /\ ~IsPartiallyOrderedUnder(<, Digits)
ASSUME IsStrictlyPartiallyOrdered(Table(<), Digits) /\ ~IsStrictlyPartiallyOrderedUnder(<=, Digits)
ASSUME IsTotallyOrdered(Table(>=), Digits) /\ ~IsTotallyOrderedUnder(Divides, Digits)
ASSUME IsStrictlyTotallyOrdered(Table(>), Digits)
ASSUME ~IsStrictlyTotallyOrderedUnder(LAMBDA a, b : a + 1 < b, Digits)
ASSUME TransitiveClosure(Table(Follows), Digits) = Table(<)
ASSUME ReflexiveTransitiveClosure(Table(Follows), Digits) = Table(<=)
ASSUME TransitiveClosure(Table(LAMBDA a, b : b = (a % 4) + 1), Digits)[3, 3]
ASSUME IsConnected(Table(Differ), Digits) /\ ~IsConnected(Table(Follows), Digits)
====
