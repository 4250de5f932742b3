------------------------------- MODULE Courier -------------------------------
(***************************************************************************)
(* A sender hands numbered parcels to a receiver over a link that may lose *)
(* anything.  It sends a parcel again until the parcel is acknowledged.    *)
(*                                                                         *)
(* Whether every parcel arrives depends on what is assumed of the link.    *)
(* Spec has strong fairness: what is sent again and again gets through in  *)
(* the end.  WeakSpec has only weak fairness, which lets the link lose     *)
(* every copy, since a delivery is then never possible for long.           *)
(***************************************************************************)
EXTENDS Naturals, Sequences

CONSTANT Parcels    \* How many parcels there are.

VARIABLES acked,    \* How many parcels the sender knows to have arrived.
          outward,  \* The parcels on their way to the receiver.
          homeward, \* The acknowledgements on their way back.
          received  \* The parcels that the receiver has accepted, in order.

vars == <<acked, outward, homeward, received>>

Init == acked = 0 /\ outward = {} /\ homeward = {} /\ received = <<>>

Send ==
    /\ acked < Parcels
    /\ outward' = outward \cup {acked + 1}
    /\ UNCHANGED <<acked, homeward, received>>

(* A repeated parcel is acknowledged again, but accepted only once.        *)
Receive(p) ==
    /\ p \in outward
    /\ outward' = outward \ {p}
    /\ homeward' = homeward \cup {p}
    /\ received' = IF p = Len(received) + 1 THEN Append(received, p) ELSE received
    /\ UNCHANGED acked

HearAck(p) ==
    /\ p \in homeward
    /\ homeward' = homeward \ {p}
    /\ acked' = IF p > acked THEN p ELSE acked
    /\ UNCHANGED <<outward, received>>

LoseParcel(p) == p \in outward /\ outward' = outward \ {p} /\ UNCHANGED <<acked, homeward, received>>

LoseAck(p) == p \in homeward /\ homeward' = homeward \ {p} /\ UNCHANGED <<acked, outward, received>>

(* The end of the run is no deadlock.                                      *)
Done == acked = Parcels /\ UNCHANGED vars

Next == \/ Send
        \/ \E p \in 1..Parcels : Receive(p) \/ HearAck(p) \/ LoseParcel(p) \/ LoseAck(p)
        \/ Done

Sending == Init /\ [][Next]_vars /\ WF_vars(Send)
Spec == Sending /\ \A p \in 1..Parcels : SF_vars(Receive(p)) /\ SF_vars(HearAck(p))
WeakSpec == Sending /\ \A p \in 1..Parcels : WF_vars(Receive(p)) /\ WF_vars(HearAck(p))

InOrder == \A i \in 1..Len(received) : received[i] = i
SentArrives == \A p \in 1..Parcels : p \in outward ~> Len(received) >= p
AllAcknowledged == <>[](acked = Parcels)
=============================================================================
