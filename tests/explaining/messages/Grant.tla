-------------------------------- MODULE Grant --------------------------------
(* A lock server grants leases, and takes one back when it expires.  A write *)
(* made under the old lease may still be on its way, and overwrite a newer.  *)
EXTENDS Naturals
CONSTANTS Client, lock, store
VARIABLES node, net

Msg(type, src, dst, n) == [type |-> type, src |-> src, dst |-> dst, lease |-> n]
Set(p, phase, n) == node' = [node EXCEPT ![p] = [phase |-> phase, lease |-> n]]
Has(type, p, m) == m.type = type /\ m.dst = p

Init == /\ node = [p \in Client \cup {lock, store} |-> [phase |-> "idle", lease |-> 0]]
        /\ net = {}

Ask(c) == /\ node[c].phase = "idle"
          /\ Set(c, "waiting", 0)
          /\ net' = net \cup {Msg("acquire", c, lock, 0)}

Lend == \E m \in net :
    /\ Has("acquire", lock, m) /\ node[lock].phase = "idle"
    /\ Set(lock, "lent", node[lock].lease + 1)
    /\ net' = (net \ {m}) \cup {Msg("grant", lock, m.src, node[lock].lease + 1)}

Expire == /\ node[lock].phase = "lent"
          /\ \E m \in net : m.type = "write"
          /\ Set(lock, "idle", node[lock].lease)
          /\ UNCHANGED net

Write(c) == \E m \in net :
    /\ Has("grant", c, m)
    /\ Set(c, "writing", m.lease)
    /\ net' = (net \ {m}) \cup {Msg("write", c, store, m.lease)}

Apply == \E m \in net :
    /\ Has("write", store, m)
    /\ Set(store, IF m.lease < node[store].lease THEN "stale" ELSE "idle", m.lease)
    /\ net' = (net \ {m}) \cup {Msg("done", store, m.src, m.lease)}

Next == (\E c \in Client : Ask(c) \/ Write(c)) \/ Lend \/ Expire \/ Apply

NeverStale == node[store].phase # "stale"
==============================================================================
