-------------------------------- MODULE Lease --------------------------------
(***************************************************************************)
(* Workers add one to a shared counter, under a lock.  The lock is a lease *)
(* that expires, so that a crashed worker cannot keep it for ever.         *)
(*                                                                         *)
(* This design has a bug.  A worker makes sure that it still has the lease *)
(* before it writes, but may be paused between that check and the write.   *)
(* With Fenced = TRUE the store itself turns away a write made under an    *)
(* old lease, and the bug is gone.                                         *)
(***************************************************************************)
EXTENDS Naturals

CONSTANTS Worker, Nobody, MaxLeases, Fenced

VARIABLES lease,     \* Who holds the lease, and its serial number.
          worker,    \* What each worker is doing, and what it knows.
          counter,   \* The shared counter.
          writes     \* How many increments the store has accepted.

vars == <<lease, worker, counter, writes>>

Idle == [at |-> "idle", serial |-> 0, seen |-> 0]

Init == /\ lease = [holder |-> Nobody, serial |-> 0]
        /\ worker = [w \in Worker |-> Idle]
        /\ counter = 0
        /\ writes = 0

(* Take the lease, and read the counter.                                   *)
Acquire(w) ==
    /\ worker[w].at = "idle"
    /\ lease.holder = Nobody
    /\ lease.serial < MaxLeases
    /\ lease' = [holder |-> w, serial |-> lease.serial + 1]
    /\ worker' = [worker EXCEPT ![w] = [at |-> "check", serial |-> lease'.serial, seen |-> counter]]
    /\ UNCHANGED <<counter, writes>>

CheckLease(w) ==
    /\ worker[w].at = "check"
    /\ worker' = [worker EXCEPT ![w] = IF lease.holder = w THEN [@ EXCEPT !.at = "write"] ELSE Idle]
    /\ UNCHANGED <<lease, counter, writes>>

Write(w) ==
    /\ worker[w].at = "write"
    /\ IF Fenced /\ worker[w].serial < lease.serial
         THEN UNCHANGED <<counter, writes>>
         ELSE counter' = worker[w].seen + 1 /\ writes' = writes + 1
    /\ worker' = [worker EXCEPT ![w] = Idle]
    /\ UNCHANGED lease

Expire ==
    /\ lease.holder # Nobody
    /\ lease' = [lease EXCEPT !.holder = Nobody]
    /\ UNCHANGED <<worker, counter, writes>>

Next == Expire \/ \E w \in Worker : Acquire(w) \/ CheckLease(w) \/ Write(w)

Spec == Init /\ [][Next]_vars

NoLostUpdate == counter = writes
=============================================================================
