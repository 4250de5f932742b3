----------------------------- MODULE Directory -----------------------------
(* A directory lets caches read a line together, or one of them write it.   *)
(* Its grants and the caches' releases take time to arrive.                 *)
(*                                                                          *)
(* Coherent is true, but not inductive. `riata infer` finds the lemmas that *)
(* make it so, and a type invariant too.                                    *)

CONSTANTS Cache, Nobody

VARIABLES
  mode,      \* what each cache may do with the line
  grant,     \* the grant that is on its way to each cache
  released,  \* the caches whose release is on its way to the directory
  readers,   \* the caches that the directory takes to be reading
  writer     \* the cache that it takes to be writing

Init ==
  /\ mode = [c \in Cache |-> "none"]
  /\ grant = [c \in Cache |-> "none"]
  /\ released = {}
  /\ readers = {}
  /\ writer = Nobody

GrantRead(c) ==
  /\ writer = Nobody
  /\ c \notin readers
  /\ readers' = readers \cup {c}
  /\ grant' = [grant EXCEPT ![c] = "read"]
  /\ UNCHANGED <<mode, released, writer>>

GrantWrite(c) ==
  /\ writer = Nobody
  /\ readers = {}
  /\ writer' = c
  /\ grant' = [grant EXCEPT ![c] = "write"]
  /\ UNCHANGED <<mode, released, readers>>

Receive(c) ==
  /\ grant[c] # "none"
  /\ mode' = [mode EXCEPT ![c] = grant[c]]
  /\ grant' = [grant EXCEPT ![c] = "none"]
  /\ UNCHANGED <<released, readers, writer>>

Release(c) ==
  /\ mode[c] # "none"
  /\ mode' = [mode EXCEPT ![c] = "none"]
  /\ released' = released \cup {c}
  /\ UNCHANGED <<grant, readers, writer>>

Forget(c) ==
  /\ c \in released
  /\ released' = released \ {c}
  /\ readers' = readers \ {c}
  /\ writer' = IF writer = c THEN Nobody ELSE writer
  /\ UNCHANGED <<mode, grant>>

Next == \E c \in Cache : GrantRead(c) \/ GrantWrite(c) \/ Receive(c) \/ Release(c) \/ Forget(c)

Coherent == \A c, d \in Cache : mode[c] = "write" /\ mode[d] # "none" => c = d
=============================================================================
