---- MODULE FunctionsCases ----
EXTENDS Sequences, FiniteSets, TLC, Functions

Age == [ann |-> 30, bob |-> 41, cy |-> 30]

ASSUME Range(Age) = {30, 41} /\ Range(<<>>) = {}
ASSUME Restrict(Age, {"bob"}) = [bob |-> 41]
ASSUME RestrictDomain(<<7, 8, 9>>, LAMBDA i : i # 2) = (1 :> 7 @@ 3 :> 9)
ASSUME RestrictValues(Age, LAMBDA n : n < 40) = [ann |-> 30, cy |-> 30]
ASSUME IsRestriction([cy |-> 30], Age)
ASSUME ~IsRestriction([cy |-> 31], Age) /\ ~IsRestriction([di |-> 30], Age)
ASSUME Pointwise(<<5, 7>>, <<1, 2, 3>>, -) = <<4, 5>>
ASSUME Inverse(<<7, 8, 8>>, 1..3, 7..9) = (7 :> 1 @@ 8 :> 2 @@ 9 :> 1)
ASSUME AntiFunction(<<"x", "y">>) = [x |-> 1, y |-> 2]
ASSUME IsInjective(<<>>) /\ IsInjective(<<2, 1>>) /\ ~IsInjective(<<1, 2, 1>>)
ASSUME Injection(1..2, {4, 5}) = {<<4, 5>>, <<5, 4>>} /\ Cardinality(Injection(1..2, 1..4)) = 12
ASSUME Cardinality(Surjection(1..3, 1..2)) = 6 /\ Cardinality(Bijection(1..3, 4..6)) = 6
ASSUME [i \in 1..30 |-> 31 - i] \in Bijection(1..30, 1..30)
ASSUME \A m, n \in 0..3 :
           /\ ExistsInjection(1..m, 1..n) <=> Injection(1..m, 1..n) # {}
           /\ ExistsSurjection(1..m, 1..n) <=> Surjection(1..m, 1..n) # {}
           /\ ExistsBijection(1..m, 1..n) <=> Bijection(1..m, 1..n) # {}
ASSUME FoldFunction(LAMBDA x, s : Append(s, x), <<>>, <<9, 4, 6>>) = <<9, 4, 6>>
ASSUME FoldFunctionOnSet(-, 0, <<9, 4, 6>>, {1, 3}) = -3
ASSUME SumFunction(Age) = 101 /\ SumFunctionOnSet(Age, {"ann", "cy"}) = 60
====
