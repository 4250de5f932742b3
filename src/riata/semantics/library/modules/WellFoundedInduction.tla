---- MODULE WellFoundedInduction ----
EXTENDS NaturalsInduction
LOCAL INSTANCE RiataWalks
LOCAL ForProofs(name) == PRIMITIVE

IsWellFoundedOn(R, S) == ForProofs("IsWellFoundedOn")
WFDefOn(R, S, Def(_, _)) == ForProofs("WFDefOn")
OpDefinesFcn(f, S, Def(_, _)) == ForProofs("OpDefinesFcn")
WFInductiveUnique(S, Def(_, _)) == ForProofs("WFInductiveUnique")

WFInductiveDefines(f, S, Def(_, _)) == DOMAIN f = S /\ \A x \in S : f[x] = Def(f, x)
SetLessThan(top, R, S) == {x \in S : <<x, top>> \in R}
OpToRel(Related(_, _), S) == {<<x, y>> \in S \X S : Related(x, y)}
PreImage(F(_), S, R) == OpToRel(LAMBDA x, y : <<F(x), F(y)>> \in R, S)
TransitiveClosureOn(R, S) == Closure(LAMBDA x : {y \in S : <<x, y>> \in R}, S)

IsTransitivelyClosedOn(R, S) ==
    \A z \in S : \A y \in SetLessThan(z, R, S) : \A x \in SetLessThan(y, R, S) : <<x, z>> \in R

LexPairOrdering(R1, R2, S1, S2) ==
    OpToRel(LAMBDA p, q : <<p[1], q[1]>> \in R1 \/ (p[1] = q[1] /\ <<p[2], q[2]>> \in R2), S1 \X S2)

LexProductOrdering(R, S, n) ==
    LET DecidedAt(k, s, t) == <<s[k], t[k]>> \in R /\ \A i \in 1..(k - 1) : s[i] = t[i]
    IN  OpToRel(LAMBDA s, t : \E k \in 1..n : DecidedAt(k, s, t), [1..n -> S])
====
