------------------------------- MODULE Payment -------------------------------
(***************************************************************************)
(* A shop asks a bank to charge a customer for an order.  The network may  *)
(* lose a message, so a shop that hears nothing asks again.                *)
(*                                                                         *)
(* This design has a bug.  docs/tutorial.md finds it and mends it.         *)
(***************************************************************************)
EXTENDS Naturals

CONSTANTS shop, bank, MaxTries

VARIABLES order,     \* The shop's view: "new", "asked" or "paid".
          tries,     \* How often the shop has asked.
          charges,   \* How often the bank has charged the customer.
          net        \* The messages on their way.

Message(type, from, to, try) == [type |-> type, from |-> from, to |-> to, try |-> try]

Init == order = "new" /\ tries = 0 /\ charges = 0 /\ net = {}

Ask == /\ order # "paid" /\ tries < MaxTries /\ net = {}
       /\ order' = "asked"
       /\ tries' = tries + 1
       /\ net' = {Message("charge", shop, bank, tries')}
       /\ UNCHANGED charges

Charge == \E m \in net :
    /\ m.type = "charge"
    /\ charges' = charges + 1
    /\ net' = (net \ {m}) \cup {Message("receipt", bank, shop, m.try)}
    /\ UNCHANGED <<order, tries>>

Close == \E m \in net :
    /\ m.type = "receipt"
    /\ order' = "paid"
    /\ net' = net \ {m}
    /\ UNCHANGED <<tries, charges>>

Lose == \E m \in net : net' = net \ {m} /\ UNCHANGED <<order, tries, charges>>

Next == Ask \/ Charge \/ Close \/ Lose

ChargedOnce == order = "paid" => charges = 1
==============================================================================
