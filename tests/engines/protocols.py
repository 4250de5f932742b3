r"""Random specs that read and write their variables a part at a time, as protocols do.

Their values change shape and need more bits as the search goes on. Random formulas are used as
constraints, so that a wrong verdict on any state changes the counts.
"""

import re

MODULE = r"""EXTENDS Integers, Sequences, FiniteSets, TLC, Bags
CONSTANTS Node, Nil
VARIABLES n, f, r, net, bag, q, g, h
vars == <<n, f, r, net, bag, q, g, h>>
Of(t) == {m \in net : m.type = t}
Both == [sent |-> net, seen |-> g]
Has(both, m, k) == m \in both.sent \/ <<k, 0>> \in both.seen[k]
Msg(t, a, v) == [type |-> t, to |-> a, val |-> v]
Put(m, b) == IF m \in DOMAIN b THEN [b EXCEPT ![m] = (@ + 1) % 3] ELSE b @@ (m :> 1)
Take(m, b) == IF m \in DOMAIN b THEN [b EXCEPT ![m] = 0] ELSE b
At(fun, k) == fun[k]
Either(c, u, v) == IF c THEN u ELSE v
Num(v) == IF v = Nil THEN 0 ELSE v.a
RECURSIVE Total(_)
Total(S) == IF S = {} THEN 0 ELSE LET m == CHOOSE m \in S : TRUE IN m.val + Total(S \ {m})
RECURSIVE Spread(_, _)
Spread(S, ms) == IF S = {} THEN ms
                 ELSE LET m == CHOOSE m \in S : TRUE IN Spread(S \ {m}, ms \cup {m})
Init == /\ n = 0 /\ f = [k \in Node |-> 0] /\ r = [k \in Node |-> [a |-> 0, s |-> {}]]
        /\ net = {} /\ bag = <<>> /\ q = [k \in Node |-> <<0>>] /\ g = [k \in Node |-> {}]
        /\ h = <<>>
"""

# `i` and `j` are nodes, `old` is a number, and `m` is a message.
RULES = {
    "num": [
        "0", "1", "n", "f[i]", "f[j]", "At(f, j)", "Num(r[i])", "Len(q[j])", "old",
        "Cardinality(net)", "Cardinality(DOMAIN bag)", "Cardinality(g[i])", "Total(net)",
        "Either($test, f[i], n)", r"Cardinality({x \in net : x.to = i})", "($num + 1)",
        r"(IF $msg \in DOMAIN bag THEN 1 ELSE 0)", r"(IF i \in DOMAIN h THEN h[i] ELSE 2)",
        r'Cardinality({x \in Of("a") : x.to # j \/ x.val = old})',
        r"Cardinality({x \in DOMAIN bag : x.val + 1 \in {1, old} /\ bag[x] > 0})",
        r"Cardinality({x \in net : x.val < f[i] \/ x.to \in {y[1] : y \in g[j]}})",
        r"Cardinality({x \in net : x.to # i /\ (r[i] = Nil \/ x.val = r[i].a)})",
        r"(LET s[k \in 0..2] == IF k = 0 THEN f[i] ELSE s[k - 1] + n IN s[2])",
    ],
    "small": ["($num % 2)", "($num % 3)"],
    "msg": ['Msg("a", i, $small)', 'Msg("b", j, 0)', 'Msg("a", j, 1)'],
    "test": [
        "($num < 2)", "($num = $num)", "(i # j)", r"($msg \notin net)", "(r[j] # Nil)",
        r'(\E x \in net : x.type = "a" /\ x.to = i /\ x.val <= $num)', "(f[i] = f[j])",
        r'(\A x \in DOMAIN bag : x.type = "b" => bag[x] < 2)', r"~({$msg} \subseteq net)",
        r"(<<i, 1>> \notin g[j])", "(g[i] = g[j])", r"($test \/ $test)", "(q[i] # <<>>)",
        r"(\E x \in net : \A k \in Node : x.val # f[k] /\ $test)", "Has(Both, $msg, j)",
        r"(\A k \in Node : f[k] = 0 \/ \E x \in DOMAIN bag : bag[x] = 1 /\ x.to = k)",
        r'(LET M == {x \in Of("a") : x.val < 2} IN \A k \in Node : \E y \in M : y.to = k \/ n = 1)',
        r"(\E k \in Node : k # i /\ (k = j \/ $test))", r"~($test /\ \E k \in Node : f[k] = 1)",
        r"(IF \A k \in Node : Len(q[k]) = 1 THEN $test ELSE $test)",
        r"(ENABLED <<\E k \in Node : $test /\ f' \in {[f EXCEPT ![k] = 1], f} /\ n' = f'[j]>>_f)",
        r"(ENABLED (\E x \in net : x.to = j /\ net' = net \ {x}) \/ n < 2)",
    ],
    "n": [
        "n' = ($num * 7) % 40", r"n' \in {0, $small}", "n' = (n + 1) % 9", "n' = (n * 5 + 3) % 29",
        r"n' = $small /\ n' # n", r"n' = $small /\ UNCHANGED n", r"n' = $small /\ n' = n % 2",
    ],
    "f": [
        "f' = [f EXCEPT ![i] = $small]", "f' = [f EXCEPT ![i] = (@ + 1) % 5, ![j] = f[i]]",
        r"f' = [k \in Node |-> f[j]]", "f' = (i :> 1) @@ f",
        "f' = Either($test, f, [f EXCEPT ![j] = 0])", "f' = [f EXCEPT ![i] = n, ![j] = f[j]]",
        r"f' = [k \in Node |-> IF k = i THEN n ELSE f[k]]", r"f' = [f EXCEPT ![i] = 1] /\ f' # f",
        r"f' = [f EXCEPT ![i] = n] /\ f'[j] = f[j]", r"f' = [k \in Node |-> 0] @@ f",
        r"f' = [f EXCEPT ![j] = n % 3] /\ ~UNCHANGED f",
    ],
    "r": [
        "r' = [r EXCEPT ![i] = Nil]", "r' = [r EXCEPT ![i] = r[j]]",
        "r' = [r EXCEPT ![i] = [a |-> $small, s |-> {}]]",
        r"r' = IF r[i] = Nil THEN r ELSE [r EXCEPT ![i].a = $small, ![i].s = @ \cup {j}]",
        "r' = [r EXCEPT ![i] = [a |-> n, s |-> {j}], ![i].a = 1]",
        "r' = [r EXCEPT ![i] = [a |-> n, s |-> {}], ![j] = r[j]]",
    ],
    "net": [
        r"net' = net \cup {$msg}", r"net' = (net \ {m}) \cup {$msg}", r"net' = net \ {m}",
        r"net' = {Msg(m.type, k, 0) : k \in Node} \cup net", r"net' = {x \in net : x.to # i}",
        r"net' = net \cup {$msg} /\ Cardinality(net') < 4", r"net' = net \cup DOMAIN bag",
        r"net' = {x \in net : x.to # i \/ x.val = old} \cup {$msg}", 'net\' = Of("a")',
        r"net' = net \ {x \in net : x.to \in {i, j} /\ x.val # 1}",
        r"net' = net \cup {$msg} /\ \E x \in net' : x.to = j /\ x.val < 2",
        "net' = Spread({$msg, $msg}, net)", r"net' = {$msg, m} \ net", r"net' = net \cap {m, $msg}",
    ],
    "bag": [
        "bag' = Put($msg, bag)", "bag' = Take(m, Put($msg, bag))", "bag' = <<>>",
        r"bag' = [x \in DOMAIN bag \ {m} |-> bag[x]]", r"bag' = Put(m, bag) /\ bag'[m] < 2",
        r"bag' = bag (+) SetToBag({$msg}) /\ Cardinality(DOMAIN bag) < 3 /\ CopiesIn(m, bag) < 2",
        "bag' = bag (-) SetToBag({m, $msg})", "bag' = ((m :> 1) (+) bag) (-) ($msg :> 2)",
        r"bag' = [x \in DOMAIN bag |-> IF x \in {m, $msg} THEN 1 + (n % 2) ELSE bag[x]]",
    ],
    "q": [
        "q' = [q EXCEPT ![i] = IF Len(@) < 2 THEN Append(@, $small) ELSE <<>>]",
        "q' = [q EXCEPT ![j] = IF @ = <<>> THEN <<1>> ELSE [@ EXCEPT ![1] = $small]]",
    ],
    "g": [
        r"g' = [g EXCEPT ![i] = @ \cup {<<j, $small>>}]", r"g' = [g EXCEPT ![i] = @ \ {<<j, 0>>}]",
        r"g' = [g EXCEPT ![i] = g[j] \cup @]", "g' = [g EXCEPT ![j] = {}]",
        r"g' = [g EXCEPT ![i] = {x \in @ : x[1] # j \/ x[2] = 1}]",
        r"g' = [k \in Node |-> g[k] \cup {<<i, 0>>}]",
    ],
    "h": ["h' = (i :> $small) @@ h", "h' = h @@ (j :> 0)", "h' = <<>>"],
    "with": [
        r'LET m == Msg("a", j, 0) IN', r"\E m \in net :",
        r'\E m \in net : m.type = "a" /\ m.to = i /\ ',
        r'\E m \in Of("b") :', r"\E m \in {x \in net : x.val # old} :",
        r"\E m \in DOMAIN bag : bag[m] > 0 /\ ", r"\E m \in {$msg, $msg} :",
    ],
    "state": [
        r"\A i, j \in Node : LET old == f[i] IN $test \/ $test \/ $test",
        r"\A i \in Node : \A x \in net : x.to = i => x.val + f[i] < 5",
        r"~\E x, y \in net : x # y /\ x.to = y.to /\ x.type = y.type /\ n > 1",
        r"f \in [Node -> 0..3] /\ g \in [Node -> SUBSET (Node \X 0..1)]",
        r'net \subseteq [type : {"a", "b"}, to : Node, val : 0..1] \/ n = 0',
        r"DOMAIN bag \subseteq [type : STRING, to : Node, val : 0..1]",
    ],
    "step": [
        r"\A i \in Node : f'[i] >= f[i] \/ n > 0", r"Cardinality(net') <= Cardinality(net) + 1",
        r"net \subseteq net' \/ UNCHANGED <<f, n>>", r"\A i \in Node : g'[i] = g[i] \/ r'[i] # Nil",
        r"\E i \in Node : f' = [k \in Node |-> IF k = i THEN f'[i] ELSE f[k]] \/ UNCHANGED net",
        r"\A i, j \in Node : LET old == n IN (f'[i] = old \/ ($test)' \/ UNCHANGED <<q, r>>)",
        r"<<\E x \in net : x \notin net'>>_bag \/ [n' > 0 \/ Of(" + '"a")\' = Of("a")]_h',
        r"\A i \in Node : Cardinality({x \in net : x.to = i /\ x.val # n})' < 2 \/ UNCHANGED net",
        r"f' = f \/ \E i \in Node, v \in 0..4 : f' = [f EXCEPT ![i] = v]",
    ],
}  # fmt: skip
VARIABLES = ["n", "f", "r", "net", "bag", "q", "g", "h"]


def protocol(random):
    """A module and a cfg."""

    def write(rule, depth=0):
        options = [text for text in RULES[rule] if depth < 3 or "$" not in text] or RULES[rule]
        text = re.sub(r"\b[kxyM]\b", rf"\g<0>{depth}", random.choice(options))
        return re.sub(r"\$(\w+)", lambda found: write(found[1], depth + 1), text)

    def update():
        written = random.sample(VARIABLES, random.randint(1, 3))
        kept = ", ".join(name for name in VARIABLES if name not in written)
        return (
            "("
            + r" /\ ".join([*(f"({write(name)})" for name in written), f"UNCHANGED <<{kept}>>"])
            + ")"
        )

    module = MODULE
    for number in range(5):
        first = random.choice(["f[i] + f[j]", "Cardinality(g[i])", "Len(q[i]) + n"])
        guard = write("test") if number else "TRUE"
        start = write("with") if number > 1 else RULES["with"][0]
        body = rf"{guard} /\ ({update()} \/ {update()})"
        module += f"A{number}(i, j) == LET old == {first} IN {start} {body}\n"
    actions = r" \/ ".join(f"A{number}(i, j)" for number in range(5))
    module += rf"""Next == \E i, j \in Node : {actions}
Spec == Init /\ [][Next]_vars /\ WF_vars(\E i \in Node : A2(i, i))
Inside == {write("state")}
Allowed == {write("step")}
Inv == n < 30 \/ ({write("state")})
Often == []<>(n = 0 \/ ({write("state")}))
Seen == {random.choice(["<<f, r, net, bag, q, g, h>>", "<<n % 2, f, r, net, DOMAIN bag, g>>"])}
Swaps == Permutations(Node)
"""
    extras = ["CONSTRAINT Inside", "ACTION_CONSTRAINT Allowed", "INVARIANT Inv"]
    extras += random.choice(
        [["PROPERTY Often"], ["VIEW Seen", "SYMMETRY Swaps"], ["SYMMETRY Swaps"]]
    )
    nodes = random.choice(["{a, b}", "{a, b, c}"])
    config = ["SPECIFICATION Spec", f"CONSTANTS Nil = Nil  Node = {nodes}", "CHECK_DEADLOCK FALSE"]
    return module, "\n".join([*config, *(line for line in extras if random.random() < 0.6)])
