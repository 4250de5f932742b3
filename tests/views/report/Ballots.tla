---- MODULE Ballots ----
\* Leader election with logs, in which a server wrongly votes twice in a term.
EXTENDS Naturals, Sequences, FiniteSets
CONSTANTS Server, Nil
VARIABLES role, term, votedFor, votes, log, commit, net
vars == <<role, term, votedFor, votes, log, commit, net>>
Each(v) == [s \in Server |-> v]
Init == /\ role = Each("follower") /\ term = Each(0) /\ votedFor = Each(Nil)
        /\ votes = Each({}) /\ log = Each(<<>>) /\ commit = Each(0) /\ net = {}
Timeout(s) ==
    /\ term[s] = 0
    /\ role' = [role EXCEPT ![s] = "candidate"]
    /\ term' = [term EXCEPT ![s] = 1]
    /\ votedFor' = [votedFor EXCEPT ![s] = s]
    /\ votes' = [votes EXCEPT ![s] = {s}]
    /\ net' = net \cup {[type |-> "ask", from |-> s, to |-> d, term |-> 1] : d \in Server \ {s}}
    /\ UNCHANGED <<log, commit>>
Grant(s) == \E m \in net :
    /\ m.type = "ask" /\ m.to = s /\ role[s] = "follower"
    /\ term' = [term EXCEPT ![s] = m.term]
    /\ votedFor' = [votedFor EXCEPT ![s] = m.from]
    /\ net' = (net \ {m}) \cup {[type |-> "vote", from |-> s, to |-> m.from, term |-> m.term]}
    /\ UNCHANGED <<role, votes, log, commit>>
Count(s) == \E m \in net :
    /\ m.type = "vote" /\ m.to = s
    /\ votes' = [votes EXCEPT ![s] = @ \cup {m.from}]
    /\ net' = net \ {m}
    /\ UNCHANGED <<role, term, votedFor, log, commit>>
BecomeLeader(s) ==
    /\ role[s] = "candidate" /\ 2 * Cardinality(votes[s]) > Cardinality(Server)
    /\ role' = [role EXCEPT ![s] = "leader"]
    /\ UNCHANGED <<term, votedFor, votes, log, commit, net>>
Request(s) ==
    /\ role[s] = "leader" /\ log[s] = <<>>
    /\ log' = [log EXCEPT ![s] = Append(@, [term |-> term[s], value |-> s])]
    /\ UNCHANGED <<role, term, votedFor, votes, commit, net>>
Next == \E s \in Server : Timeout(s) \/ Grant(s) \/ Count(s) \/ BecomeLeader(s) \/ Request(s)
LogMatching ==
    \A a, b \in Server : \A i \in DOMAIN log[a] \cap DOMAIN log[b] :
        log[a][i].term = log[b][i].term => log[a][i].value = log[b][i].value
====
