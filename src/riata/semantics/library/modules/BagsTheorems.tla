---- MODULE BagsTheorems ----
\* The prover has a Bags of its own, which brings in the last three of these.
EXTENDS Bags, FiniteSetTheorems, SequenceTheorems, TLAPS

Scaling(factor, bag) == IF factor <= 0 THEN EmptyBag ELSE [x \in DOMAIN bag |-> factor * bag[x]]
SeqToBag(s) == BagOfAll(LAMBDA i : s[i], SetToBag(DOMAIN s))
====
