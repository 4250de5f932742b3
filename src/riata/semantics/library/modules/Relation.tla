---- MODULE Relation ----
\* Each property comes twice: for an operator, and for a function from pairs to Booleans.
EXTENDS Naturals, FiniteSets
LOCAL INSTANCE RiataWalks

IsReflexiveUnder(Rel(_, _), S) == \A a \in S : Rel(a, a)
IsIrreflexiveUnder(Rel(_, _), S) == ~\E a \in S : Rel(a, a)
IsSymmetricUnder(Rel(_, _), S) == \A a, b \in S : Rel(a, b) => Rel(b, a)
IsAsymmetricUnder(Rel(_, _), S) == \A a, b \in S : Rel(a, b) => ~Rel(b, a)
IsAntiSymmetricUnder(Rel(_, _), S) == \A a, b \in S : (a # b /\ Rel(a, b)) => ~Rel(b, a)
IsTransitiveUnder(Rel(_, _), S) == \A a, b \in S : Rel(a, b) => \A c \in S : Rel(b, c) => Rel(a, c)

LOCAL RelatesAll(Rel(_, _), S) == \A a, b \in S : a = b \/ Rel(a, b) \/ Rel(b, a)

IsStrictlyPartiallyOrderedUnder(Rel(_, _), S) ==
    IsIrreflexiveUnder(Rel, S) /\ IsTransitiveUnder(Rel, S)
IsPartiallyOrderedUnder(Rel(_, _), S) ==
    IsReflexiveUnder(Rel, S) /\ IsAntiSymmetricUnder(Rel, S) /\ IsTransitiveUnder(Rel, S)
IsStrictlyTotallyOrderedUnder(Rel(_, _), S) ==
    IsStrictlyPartiallyOrderedUnder(Rel, S) /\ RelatesAll(Rel, S)
IsTotallyOrderedUnder(Rel(_, _), S) == IsPartiallyOrderedUnder(Rel, S) /\ RelatesAll(Rel, S)

IsReflexive(R, S) == IsReflexiveUnder(LAMBDA a, b : R[a, b], S)
IsIrreflexive(R, S) == IsIrreflexiveUnder(LAMBDA a, b : R[a, b], S)
IsSymmetric(R, S) == IsSymmetricUnder(LAMBDA a, b : R[a, b], S)
IsAsymmetric(R, S) == IsAsymmetricUnder(LAMBDA a, b : R[a, b], S)
IsAntiSymmetric(R, S) == IsAntiSymmetricUnder(LAMBDA a, b : R[a, b], S)
IsTransitive(R, S) == IsTransitiveUnder(LAMBDA a, b : R[a, b], S)
IsStrictlyPartiallyOrdered(R, S) == IsStrictlyPartiallyOrderedUnder(LAMBDA a, b : R[a, b], S)
IsPartiallyOrdered(R, S) == IsPartiallyOrderedUnder(LAMBDA a, b : R[a, b], S)
IsStrictlyTotallyOrdered(R, S) == IsStrictlyTotallyOrderedUnder(LAMBDA a, b : R[a, b], S)
IsTotallyOrdered(R, S) == IsTotallyOrderedUnder(LAMBDA a, b : R[a, b], S)

LOCAL Linked(R, S) == Closure(LAMBDA a : {b \in S : R[a, b]}, S)

TransitiveClosure(R, S) == LET linked == Linked(R, S) IN [pair \in S \X S |-> pair \in linked]
ReflexiveTransitiveClosure(R, S) ==
    LET linked == Linked(R, S) IN [pair \in S \X S |-> pair[1] = pair[2] \/ pair \in linked]
IsConnected(R, S) == LET linked == Linked(R, S) IN \A a, b \in S : a = b \/ <<a, b>> \in linked
====
