---- MODULE Shapes ----
(* The model of the stored checkpoint. A change to this file or its cfg makes it another model. *)
EXTENDS Integers, FiniteSets, Sequences, TLC
CONSTANT P
VARIABLES clock, box, notes, log, mixed

Init == /\ clock = [p \in P |-> [n |-> -1, on |-> FALSE]]
        /\ box = {} /\ notes = <<>> /\ log = <<>> /\ mixed = <<"né", Nat>>

Tick(p) == /\ clock[p].n < 2
           /\ clock' = [clock EXCEPT ![p] = [n |-> @.n + 1, on |-> ~@.on]]
           /\ box' = box \cup {[from |-> p, at |-> clock[p].n * 2^40]}
           /\ UNCHANGED <<notes, log, mixed>>

Take(m) == /\ Len(log) < 2
           /\ box' = box \ {m}
           /\ notes' = (m.from :> ToString(m.at)) @@ notes
           /\ log' = Append(log, m.at)
           /\ mixed' = <<"né", Int, {m.at}>>
           /\ UNCHANGED clock

Next == (\E p \in P : Tick(p)) \/ (\E m \in box : Take(m))
Early == Len(log) < 2 \/ \E p \in P : clock[p].n < 2
Swaps == Permutations(P)
====
