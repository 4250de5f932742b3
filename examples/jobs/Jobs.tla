-------------------------------- MODULE Jobs --------------------------------
(* A boss hands out jobs to workers, one at a time each. A worker reports   *)
(* that its job is done or has failed, and a failed job is handed out again. *)
EXTENDS Naturals

CONSTANTS Workers, Jobs, None
VARIABLES todo, given, done,  \* Only the boss knows these.
          job,                \* Each worker knows its own part.
          msgs                \* No process knows this.
vars == <<todo, given, done, job, msgs>>

Message(type, from, to, j) == [type |-> type, from |-> from, to |-> to, job |-> j]

Init ==
    /\ todo = Jobs
    /\ given = [w \in Workers |-> None]
    /\ done = {}
    /\ job = [w \in Workers |-> None]
    /\ msgs = {}

Assign(w, j) ==
    /\ given[w] = None
    /\ todo' = todo \ {j}
    /\ given' = [given EXCEPT ![w] = j]
    /\ msgs' = msgs \cup {Message("job", "boss", w, j)}
    /\ UNCHANGED <<done, job>>

Start(w, m) ==
    /\ m.to = w
    /\ job[w] = None
    /\ job' = [job EXCEPT ![w] = m.job]
    /\ msgs' = msgs \ {m}
    /\ UNCHANGED <<todo, given, done>>

Report(w, outcome) ==
    /\ job[w] # None
    /\ job' = [job EXCEPT ![w] = None]
    /\ msgs' = msgs \cup {Message(outcome, w, "boss", job[w])}
    /\ UNCHANGED <<todo, given, done>>

Collect(w, m) ==
    /\ m.from = w
    /\ IF m.type = "done"
       THEN done' = done \cup {m.job} /\ UNCHANGED todo
       ELSE todo' = todo \cup {m.job} /\ UNCHANGED done
    /\ given' = [given EXCEPT ![w] = None]
    /\ msgs' = msgs \ {m}
    /\ UNCHANGED job

Finished == done = Jobs /\ UNCHANGED vars

Next ==
    \/ \E w \in Workers :
        \/ \E j \in todo : Assign(w, j)
        \/ \E m \in msgs : Start(w, m) \/ Collect(w, m)
        \/ \E outcome \in {"done", "failed"} : Report(w, outcome)
    \/ Finished

Spec == Init /\ [][Next]_vars

NeverTwice == \A w \in Workers : job[w] \notin done
=============================================================================
