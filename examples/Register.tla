------------------------------ MODULE Register ------------------------------
(***************************************************************************)
(* A register that is replicated over servers, after Attiya, Bar-Noy and   *)
(* Dolev.  It has no leader, and works while a majority of servers answer. *)
(*                                                                         *)
(* An operation has two phases.  The client first asks a majority for      *)
(* their copies, and takes the newest.  It then stores a copy at a         *)
(* majority: a newer one if it writes, and the same one if it reads.       *)
(* Messages may be delayed for any time, and overtake each other.          *)
(***************************************************************************)
EXTENDS Naturals, FiniteSets

CONSTANTS Server,    \* The set of servers.
          Clients,   \* How many clients there are.  Their numbers break ties.
          MaxOps     \* How many operations are started in all.

VARIABLES copy,      \* Each server's copy of the register.
          op,        \* Each client's operation under way.
          network,   \* The messages in flight.
          started,   \* How many operations have started.
          finished   \* The newest copy that any operation has finished with.

vars == <<copy, op, network, started, finished>>

Client == 1..Clients

(* A copy is known by its version, which stands for the value written.     *)
Version == [round : 0..MaxOps, writer : 0..Clients]
Blank == [round |-> 0, writer |-> 0]
Older(a, b) == a.round < b.round \/ (a.round = b.round /\ a.writer < b.writer)
Newer(a, b) == IF Older(a, b) THEN b ELSE a

IsMajority(servers) == 2 * Cardinality(servers) > Cardinality(Server)

(* `floor` is not part of the protocol.  It records `finished` as the      *)
(* operation starts, so that Linearizable can be stated.                   *)
Idle == [phase |-> "idle", kind |-> "none", best |-> Blank, heard |-> {}, floor |-> Blank]

Message(type, c, s, version) == [type |-> type, client |-> c, server |-> s, version |-> version]

(* Messages of a phase that is over are dropped, as request numbers would  *)
(* let an implementation do.  A late "store" still takes effect.           *)
Current(c) == {m \in network : m.client # c \/ m.type = "store"}

Init == /\ copy = [s \in Server |-> Blank]
        /\ op = [c \in Client |-> Idle]
        /\ network = {}
        /\ started = 0
        /\ finished = Blank

Start(c, kind) ==
    /\ op[c].phase = "idle"
    /\ started < MaxOps
    /\ started' = started + 1
    /\ op' = [op EXCEPT ![c] = [Idle EXCEPT !.phase = "query", !.kind = kind, !.floor = finished]]
    /\ network' = network \cup {Message("query", c, s, Blank) : s \in Server}
    /\ UNCHANGED <<copy, finished>>

Answer(m) ==
    /\ m.type = "query"
    /\ network' = (network \ {m}) \cup {[m EXCEPT !.type = "answer", !.version = copy[m.server]]}
    /\ UNCHANGED <<copy, op, started, finished>>

HearAnswer(m) ==
    /\ m.type = "answer"
    /\ op' = [op EXCEPT ![m.client].best = Newer(@, m.version),
                        ![m.client].heard = @ \cup {m.server}]
    /\ network' = network \ {m}
    /\ UNCHANGED <<copy, started, finished>>

Propose(c) ==
    LET version == IF op[c].kind = "read" THEN op[c].best
                   ELSE [round |-> op[c].best.round + 1, writer |-> c]
    IN  /\ op[c].phase = "query"
        /\ IsMajority(op[c].heard)
        /\ op' = [op EXCEPT ![c].phase = "store", ![c].best = version, ![c].heard = {}]
        /\ network' = Current(c) \cup {Message("store", c, s, version) : s \in Server}
        /\ UNCHANGED <<copy, started, finished>>

Store(m) ==
    LET awaited == op[m.client].phase = "store" /\ op[m.client].best = m.version
    IN  /\ m.type = "store"
        /\ copy' = [copy EXCEPT ![m.server] = Newer(@, m.version)]
        /\ network' = (network \ {m}) \cup (IF awaited THEN {[m EXCEPT !.type = "ack"]} ELSE {})
        /\ UNCHANGED <<op, started, finished>>

HearAck(m) ==
    /\ m.type = "ack"
    /\ op' = [op EXCEPT ![m.client].heard = @ \cup {m.server}]
    /\ network' = network \ {m}
    /\ UNCHANGED <<copy, started, finished>>

Finish(c) ==
    /\ op[c].phase = "store"
    /\ IsMajority(op[c].heard)
    /\ finished' = Newer(finished, op[c].best)
    /\ op' = [op EXCEPT ![c] = Idle]
    /\ network' = Current(c)
    /\ UNCHANGED <<copy, started>>

(* The end of the run is no deadlock.                                      *)
Done == started = MaxOps /\ (\A c \in Client : op[c] = Idle) /\ UNCHANGED vars

Next == \/ \E c \in Client : Start(c, "read") \/ Start(c, "write") \/ Propose(c) \/ Finish(c)
        \/ \E m \in network : Answer(m) \/ HearAnswer(m) \/ Store(m) \/ HearAck(m)
        \/ Done

Spec == Init /\ [][Next]_vars
-----------------------------------------------------------------------------
TypeOK ==
    /\ copy \in [Server -> Version]
    /\ op \in [Client -> [phase : {"idle", "query", "store"}, kind : {"none", "read", "write"},
                          best : Version, heard : SUBSET Server, floor : Version]]
    /\ network \subseteq [type : {"query", "answer", "store", "ack"},
                          client : Client, server : Server, version : Version]
    /\ started \in 0..MaxOps
    /\ finished \in Version

(* Versions order operations as real time does: a read returns nothing     *)
(* older than what had finished before it began, and a write is newer.     *)
Linearizable ==
    \A c \in Client : op[c].phase = "store" =>
        IF op[c].kind = "read" THEN ~Older(op[c].best, op[c].floor)
                               ELSE Older(op[c].floor, op[c].best)

(* What has finished survives the loss of any minority of the servers.     *)
Durable == IsMajority({s \in Server : ~Older(copy[s], finished)})
=============================================================================
