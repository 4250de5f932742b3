---- MODULE Combinatorics ----
EXTENDS Naturals
LOCAL FoldLeft(op(_, _), base, seq) == PRIMITIVE
LOCAL SetToSeq(S) == PRIMITIVE
LOCAL Reject(reason, val) == PRIMITIVE

factorial[n \in Nat] == FoldLeft(LAMBDA product, i : product * i, 1, SetToSeq(1..n))

\* After step i the result is choose(n, i), so each division is exact.
choose(n, k) ==
    CASE n < 0 \/ k < 0 -> Reject("choose needs two natural numbers", <<n, k>>)
      [] k > n -> 0
      [] OTHER -> FoldLeft(LAMBDA ways, i : (ways * ((n + 1) - i)) \div i,
                           1, SetToSeq(1..(IF 2 * k > n THEN n - k ELSE k)))
====
