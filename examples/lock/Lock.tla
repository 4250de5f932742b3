-------------------------------- MODULE Lock --------------------------------
(* A lock with a lease. Clients that find it taken wait their turn, and a   *)
(* holder that is too slow loses it. Each grant has a higher fencing token. *)
EXTENDS Naturals, Sequences

CONSTANTS Clients, None
VARIABLES owner, waiting, token
vars == <<owner, waiting, token>>

IsWaiting(c) == \E i \in DOMAIN waiting : waiting[i] = c

Init == owner = None /\ waiting = <<>> /\ token = 0

Grant(c) == owner' = c /\ token' = token + 1

Acquire(c) ==
    /\ owner # c
    /\ ~IsWaiting(c)
    /\ IF owner = None
       THEN Grant(c) /\ UNCHANGED waiting
       ELSE waiting' = Append(waiting, c) /\ UNCHANGED <<owner, token>>

HandOver ==
    IF waiting = <<>>
    THEN owner' = None /\ UNCHANGED <<waiting, token>>
    ELSE Grant(Head(waiting)) /\ waiting' = Tail(waiting)

(* A client cannot know that its lease ran out, so a late release is harmless. *)
Release(c) ==
    /\ ~IsWaiting(c)
    /\ IF owner = c THEN HandOver ELSE UNCHANGED vars

Expire == owner # None /\ HandOver

Next == Expire \/ \E c \in Clients : Acquire(c) \/ Release(c)

Spec == Init /\ [][Next]_vars

NobodyWaitsInVain == owner = None => waiting = <<>>
FewGrants == token <= 4
=============================================================================
