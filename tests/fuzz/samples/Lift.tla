---- MODULE Lift ----
EXTENDS Integers, Sequences, FiniteSets, TLC
CONSTANTS Rider, Top
ASSUME Top \in Nat \ {0}
VARIABLES floor, calls, log
vars == <<floor, calls, log>>

---- MODULE Dial ----
VARIABLE shown
Sane == shown >= 0
====
Display == INSTANCE Dial WITH shown <- floor

RECURSIVE Sum(_)
Sum(s) == IF s = <<>> THEN 0 ELSE Head(s).to + Sum(Tail(s))
a (+) b == CHOOSE n \in {a, b} : \A m \in {a, b} : n >= m
Apply(Op(_), v) == Op(v)

Init == /\ floor = 0
        /\ calls = [r \in Rider |-> {}]
        /\ log = <<>>

Call(r, to) == /\ calls[r] = {}
               /\ calls' = [calls EXCEPT ![r] = @ \cup {to}]
               /\ Len(log) < 2
               /\ log' = Append(log, [by |-> r, to |-> to, note |-> "up"])
               /\ UNCHANGED floor

Rise == LET wanted == UNION {calls[r] : r \in Rider}
        IN /\ \E to \in wanted : to > floor
           /\ floor' = CASE floor < Top -> Apply(LAMBDA n : n + 1, floor) [] OTHER -> floor (+) 0
           /\ UNCHANGED <<calls, log>>

Next == Rise \/ \E r \in Rider, to \in 1..Top : Call(r, to)
Spec == Init /\ [][Next]_vars /\ WF_vars(Rise)

Typed == calls \in [Rider -> SUBSET (1..Top)] /\ Display!Sane
Low == floor < 2 \/ Sum(log) = 0
Moves == (\E r \in Rider : calls[r] # {}) ~> floor > 0
Short == Cardinality(DOMAIN log) <= 2
====
