---- MODULE Functions ----
EXTENDS Integers, Folds
LOCAL INSTANCE FiniteSets
LOCAL FoldLeft(op(_, _), base, seq) == PRIMITIVE
LOCAL SetToSeq(S) == PRIMITIVE

Range(f) == {f[key] : key \in DOMAIN f}
Restrict(f, keys) == [key \in keys |-> f[key]]
RestrictDomain(f, Keep(_)) == [key \in {k \in DOMAIN f : Keep(k)} |-> f[key]]
RestrictValues(f, Keep(_)) == RestrictDomain(f, LAMBDA key : Keep(f[key]))
IsRestriction(f, g) == \A key \in DOMAIN f : key \in DOMAIN g /\ f[key] = g[key]
Pointwise(f, g, op(_, _)) == [key \in DOMAIN f |-> op(f[key], g[key])]

\* What f never yields goes to the least element of S.
Inverse(f, S, T) ==
    LET yielded == Range(f) IN [y \in T |-> CHOOSE x \in S : y \notin yielded \/ f[x] = y]
AntiFunction(f) == [y \in Range(f) |-> CHOOSE x \in DOMAIN f : f[x] = y]

IsInjective(f) == Cardinality(Range(f)) = Cardinality(DOMAIN f)

\* As filters, these test membership without being listed.
Injection(S, T) == {f \in [S -> T] : IsInjective(f)}
Surjection(S, T) == {f \in [S -> T] : T \subseteq Range(f)}
Bijection(S, T) == {f \in Surjection(S, T) : IsInjective(f)}

ExistsInjection(S, T) == Cardinality(S) <= Cardinality(T)
ExistsSurjection(S, T) == IF T = {} THEN S = {} ELSE Cardinality(S) >= Cardinality(T)
ExistsBijection(S, T) == Cardinality(S) = Cardinality(T)

FoldFunctionOnSet(op(_, _), base, f, keys) ==
    FoldLeft(LAMBDA acc, key : op(f[key], acc), base, SetToSeq(keys))
FoldFunction(op(_, _), base, f) == FoldFunctionOnSet(op, base, f, DOMAIN f)
SumFunctionOnSet(f, keys) == FoldLeft(LAMBDA sum, key : sum + f[key], 0, SetToSeq(keys))
SumFunction(f) == SumFunctionOnSet(f, DOMAIN f)
====
