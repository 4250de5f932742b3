---- MODULE VectorClocksCases ----
EXTENDS VectorClocks

Ask == [at |-> "p", vc |-> [p |-> 1]]
Hear == [at |-> "q", vc |-> [p |-> 1, q |-> 1]]
Answer == [at |-> "q", vc |-> [p |-> 1, q |-> 2]]
Learn == [at |-> "p", vc |-> [p |-> 2, q |-> 2]]
Aside == [at |-> "r", vc |-> [r |-> 1]]
Clock(entry) == entry.vc
Ordered(log) == CausalOrder(log, Clock, LAMBDA entry : entry.at, LAMBDA vc : DOMAIN vc)

ASSUME IsCausalOrder(<<>>, Clock) /\ IsCausalOrder(<<Ask, Aside, Hear>>, Clock)
ASSUME ~IsCausalOrder(<<Hear, Aside, Ask>>, Clock) /\ ~IsCausalOrder(<<Ask, Ask>>, Clock)
ASSUME Ordered(<<Learn, Answer, Ask, Hear>>) = <<Ask, Hear, Answer, Learn>>
ASSUME LET log == Ordered(<<Learn, Aside, Answer, Hear, Ask>>)
       IN  Len(log) = 5 /\ IsCausalOrder(log, Clock)
====
