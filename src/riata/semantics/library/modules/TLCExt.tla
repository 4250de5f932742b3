---- MODULE TLCExt ----
LOCAL INSTANCE TLC
LOCAL Refuse(reason) == PRIMITIVE
LOCAL Fails(val) == PRIMITIVE

\* Despite its name, it is only FALSE where the two differ.
AssertEq(a, b) == IF a = b THEN TRUE ELSE ~(PrintT("Assertion failed") /\ PrintT(a) /\ PrintT(b))

TLCGetOrDefault(key, default) == PRIMITIVE

\* Its value is what the register held before.
TLCGetAndSet(key, op(_, _), val, default) ==
    CHOOSE old \in {TLCGetOrDefault(key, default)} : TLCSet(key, op(old, val))

TLCModelValue(name) == PRIMITIVE
Trace == PRIMITIVE
CounterExample == PRIMITIVE
ToTrace(counterexample) == PRIMITIVE
TLCFP(val) == PRIMITIVE
TLCNoOp(val) == val
TLCCache(val, key) == val
TLCDefer(val) == TRUE  \* TLC evaluates the argument only when it simulates.

PickSuccessor(wanted) ==
    IF wanted THEN TRUE ELSE Refuse("PickSuccessor cannot ask which step to take during a search")

\* The message is TLC's own wording of the error, so it is not compared.
AssertError(message, val) == Fails(val)
TLCEvalDefinition(name) == Refuse("TLCEvalDefinition is not supported; use the name without quotes")
====
