---- MODULE RealTime ----
EXTENDS Reals
VARIABLE now
LOCAL Refuse(reason) == PRIMITIVE

RTBound(A, v, earliest, latest) ==
    Refuse("RTBound hides a timer with \\EE, which is not supported: make the timer a variable")

\* Time passes, beyond any bound, in steps that leave v alone.
RTnow(v) ==
    LET Tick == now' \in Real /\ now < now' /\ UNCHANGED v
    IN  now \in Real /\ [][Tick]_now /\ \A bound \in Real : WF_now(Tick /\ bound < now')
====
