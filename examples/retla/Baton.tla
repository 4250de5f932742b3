------------------------------- MODULE Baton -------------------------------
(* Any number of runners hand one baton around. The spec is in reTLA, so    *)
(* `riata transpile` turns it into VMT, in which Runner is a whole sort.    *)
CONSTANTS Runner, First
VARIABLES holds, offered

ASSUME First \in Runner

Init ==
    /\ holds = [r \in Runner |-> r = First]
    /\ offered = [from \in Runner, to \in Runner |-> FALSE]

Offer(from, to) ==
    /\ holds[from]
    /\ holds' = [holds EXCEPT ![from] = FALSE]
    /\ offered' = [offered EXCEPT ![from, to] = TRUE]

Take(from, to) ==
    /\ offered[from, to]
    /\ holds' = [holds EXCEPT ![to] = TRUE]
    /\ offered' = [offered EXCEPT ![from, to] = FALSE]

\* A runner who tires of waiting takes the baton back, but the offer stands.
Reclaim(from, to) ==
    /\ offered[from, to]
    /\ holds' = [holds EXCEPT ![from] = TRUE]
    /\ UNCHANGED offered

Next == \E from, to \in Runner : Offer(from, to) \/ Take(from, to)
HastyNext == Next \/ \E from, to \in Runner : Reclaim(from, to)

OneHolder == \A r, s \in Runner : holds[r] /\ holds[s] => r = s
=============================================================================
