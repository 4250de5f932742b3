---- MODULE NaturalsInduction ----
EXTENDS Integers
LOCAL ForProofs(name) == PRIMITIVE

NatInductiveDefHypothesis(f, first, Step(_, _)) == ForProofs("NatInductiveDefHypothesis")
NatInductiveDefConclusion(f, first, Step(_, _)) == ForProofs("NatInductiveDefConclusion")
FiniteNatInductiveDefHypothesis(f, first, Step(_, _), low, high) ==
    ForProofs("FiniteNatInductiveDefHypothesis")

FiniteNatInductiveDefConclusion(f, first, Step(_, _), low, high) ==
    /\ DOMAIN f = low..high
    /\ low <= high => f[low] = first
    /\ \A k \in (low + 1)..high : f[k] = Step(f[k - 1], k)
====
