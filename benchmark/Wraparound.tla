----------------------------- MODULE Wraparound -----------------------------
(* A sender numbers its messages modulo Numbers, and sends each until it   *)
(* is acknowledged. The network may lose or delay a message, and a new     *)
(* connection starts everything afresh.                                    *)
(*                                                                         *)
(* The bug: a copy that is delayed until the numbers have wrapped around   *)
(* is taken for a new message. It lies deep, since it needs a whole round  *)
(* of deliveries in which the connection lasts and the copy is not lost.   *)
EXTENDS Naturals

CONSTANT Numbers
VARIABLES sent, delivered, data, acks, inOrder
vars == <<sent, delivered, data, acks, inOrder>>

Init == sent = 0 /\ delivered = 0 /\ data = {} /\ acks = {} /\ inOrder = TRUE

Send ==
    /\ data' = data \cup {[number |-> sent % Numbers, payload |-> sent]}
    /\ UNCHANGED <<sent, delivered, acks, inOrder>>

Receive(m) ==
    /\ data' = data \ {m}
    /\ acks' = acks \cup {m.number}
    /\ IF m.number = delivered % Numbers
         THEN delivered' = delivered + 1 /\ inOrder' = (m.payload = delivered)
         ELSE UNCHANGED <<delivered, inOrder>>
    /\ UNCHANGED sent

Acknowledge(a) ==
    /\ acks' = acks \ {a}
    /\ sent' = IF a = sent % Numbers /\ sent < delivered THEN sent + 1 ELSE sent
    /\ UNCHANGED <<delivered, data, inOrder>>

Lose(m) == data' = data \ {m} /\ UNCHANGED <<sent, delivered, acks, inOrder>>

Reconnect ==
    /\ sent' = 0 /\ delivered' = 0 /\ data' = {} /\ acks' = {}
    /\ UNCHANGED inOrder

Next ==
    \/ Send
    \/ \E m \in data : Receive(m) \/ Lose(m)
    \/ \E a \in acks : Acknowledge(a)
    \/ Reconnect

InOrder == inOrder
=============================================================================
