---- MODULE TLCExtCases ----
EXTENDS Integers, TLC, TLCExt

ASSUME AssertEq(1 + 1, 2) /\ ~AssertEq(1, 2)
ASSUME TLCGetOrDefault(70, "none") = "none"
ASSUME TLCSet(71, 3) /\ TLCGetOrDefault(71, 0) = 3
ASSUME TLCGetAndSet(72, +, 5, 10) = 10 /\ TLCGet(72) = 15
ASSUME TLCModelValue("m") = TLCModelValue("m") /\ TLCModelValue("m") # TLCModelValue("n")
ASSUME ToString(TLCModelValue("m")) = "m"
ASSUME TLCFP({1, 2}) = TLCFP({2, 1}) /\ TLCFP(1) # TLCFP(2) /\ TLCFP("x") \in Int
ASSUME TLCNoOp(3) = 3 /\ TLCCache(2 + 2, {}) = 4
ASSUME \A s \in {<<1>>} : ~AssertError("none", s[1])
ASSUME \A s \in {<<1>>} :
    AssertError("Attempted to access index 2 of tuple\n<<1>>\nwhich is out of bounds.", s[2])
====
