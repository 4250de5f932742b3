"""Random TLA+ text, for comparing the engines.

Expressions are mostly well typed, so that most have a value, and sometimes not, so that the
engines' errors are compared too.
"""

# ruff: noqa: E501 - the long lines are TLA+.

import re

PRELUDE = """
EXTENDS Integers, Sequences, FiniteSets, TLC
CONSTANTS M1, M2, M3
Twice(F(_), v) == F(F(v))
First(c, u, v) == IF c THEN u ELSE v
Within(v, T) == v \\in T
Boxes(T) == [a : T, b : SUBSET T]
Spread(u, v, w) == IF u > 1 THEN Cardinality({k \\in 0..3 : k < v}) + Cardinality({k + v : k \\in 0..2})
                   ELSE IF u < 0 THEN Len([k \\in 1..2 |-> k * w]) + w ELSE u
RECURSIVE Total(_), Reduce(_, _, _), Skip(_, _), Nest(_, _, _), Even(_), Odd(_)
Total(T) == IF T = {} THEN 0 ELSE LET e == CHOOSE e \\in T : TRUE IN e + Total(T \\ {e})
Reduce(F(_, _), q, v) == IF q = <<>> THEN v ELSE Reduce(F, Tail(q), F(v, Head(q)))
Skip(q, unused) == IF Len(q) < 2 THEN Len(q) ELSE Skip(Tail(q), Head(Tail(Tail(q))))
Nest(F(_), n, v) == IF n = 0 THEN F(v) ELSE Nest(LAMBDA k : F(k) + n, n - 1, v)
Even(n) == n = 0 \\/ Odd(n - 1)
Odd(n) == n # 0 /\\ Even(n - 1)
Fib[n \\in Nat] == IF n < 2 THEN n ELSE Fib[n - 1] + Fib[n - 2]
At(f, k) == f[k]
"""
CONSTANTS = "CONSTANTS M1 = M1  M2 = M2  M3 = M3"

# `$kind` is a random expression of that kind. `$kind+1` may also use the first new name, `#1`.
GRAMMAR = {
    "int": """
        $int + $int | $int - $int | $int * $int | -$int | $int \\div $int | $int % 3 | $int ^ 2
        | $int + 268435454 | $int * 4611686018427387904 | Len($seq) | Cardinality($any_set)
        | Head($seq) | $seq[$int] | $fun[$int] | $rec.a | IF $bool THEN $int ELSE $int
        | CASE $bool -> $int [] $bool -> $int | CASE $bool -> $int [] OTHER -> $int
        | CHOOSE #1 \\in $set : $bool+1 | LET #1 == $int IN $int+1 | LET #1 == $int IN $int+1 + #1
        | LET #2(#1) == $int+1 IN #2($int) + #2($int) | Twice(LAMBDA #1 : $int+1, $int)
        | First($bool, $int, $int) | Spread($int, $int, $int) | Total($set) | Skip($seq, $int)
        | Reduce(LAMBDA #1, #2 : $int+2, $seq, $int) | Reduce(+, $seq, $int)
        | Nest(LAMBDA #1 : $int+1, $int % 3, $int) | Fib[$int % 9] | At(Fib, $int % 9)
        | LET #2[#1 \\in 0..3] == IF #1 = 0 THEN $int ELSE #2[#1 - 1] + $int+1 IN #2[$int % 5]
        | LET RECURSIVE #2(_) #2(#1) == IF #1 = 0 THEN $int ELSE #2(#1 - 1) + $int+1 IN #2($int % 3)
        | [#1 \\in $set |-> $int+1][$int] | At([#1 \\in Int |-> $int+1], $int)
        | [#1 \\in $set, #2 \\in $set |-> $int+2][$int, $int] | Len($str) | Total(DOMAIN $fun)
    """,
    "bool": """
        $int < $int | $int <= $int | $int > $int | $int >= $int | $int = $int | $any = $any
        | $set # $set | $bool /\\ $bool | $bool \\/ $bool | ~$bool | $bool => $bool | $bool <=> $bool
        | $int \\in $ints | $int \\notin $ints | $any \\in $type | $any \\in $any_set
        | $set \\subseteq $ints | $any_set \\subseteq $type | Within($any, $type) | Even($int % 5)
        | \\A #1 \\in $set : $bool+1 | \\E #1 \\in $set, #2 \\in $set : $bool+2
        | \\E <<#1, #2>> \\in $set \\X $set : $bool+2 | \\E #3 \\in SUBSET $set : Total(#3) = $int
        | \\E #3 \\in $recs : #3.a = $int /\\ $bool | \\A #3 \\in $recs : #3.a = 1 => $bool
        | \\E #3 \\in $any_set : #3[1] = 1 | IsFiniteSet($ints) | $rec \\in Boxes($ints)
        | $seq \\in Seq($ints) | $fun \\in [$set -> $ints] | $set \\in SUBSET $ints
        | LET #3 == $ints IN $int \\in #3 /\\ $int \\in #3 | $int \\in <<Nat, $set>>[1 + ($int % 2)]
    """,
    "set": """
        {$int} | {$int, $int, $int} | ($int % 3)..($int % 5) | $set \\cup $set | $set \\cup {$int}
        | $set \\cap $ints | $set \\ $ints | $set \\ {$int} | {#1 \\in $set : $bool+1}
        | {$int+1 : #1 \\in $set} | {$int+2 : #1 \\in $set, #2 \\in $set} | DOMAIN $seq | DOMAIN $fun
        | UNION {$set+1 : #1 \\in $set} | $rec.b | First($bool, $set, $set) | {#3.a : #3 \\in $recs}
    """,
    "ints": """
        $set | $set | Nat | Int | $int..$int | $ints \\cup $ints | $ints \\ $ints | $ints \\cap $ints
        | {#1 \\in $ints : $bool+1} | IF $bool THEN $ints ELSE $ints | UNION {Nat, $set}
        | UNION {#1..$int : #1 \\in $set}
    """,
    "type": """
        $ints | STRING | BOOLEAN | SUBSET $type | Seq($type) | [$set -> $type] | Boxes($ints)
        | $type \\X $type | $type \\cup $type | $any_set
    """,
    "seq": """
        <<$int>> | <<$int, $int, $int>> | Append($seq, $int) | Tail($seq) | $seq \\o $seq
        | SubSeq($seq, $int, $int) | SelectSeq($seq, LAMBDA #1 : $bool+1)
        | [#1 \\in 1..($int % 4) |-> $int+1] | [$seq EXCEPT ![$int] = @ + $int] | SortSeq($seq, <)
    """,
    "fun": """
        $seq | [#1 \\in $set |-> $int+1] | $int :> $int | $fun @@ $fun
        | [$fun EXCEPT ![$int] = $int, ![$int] = @ * 2]
    """,
    "rec": """
        [a |-> $int, b |-> $set] | [$rec EXCEPT !.a = @ + 1] | [$rec EXCEPT !.b = @ \\cup $set]
        | CHOOSE #3 \\in $recs : TRUE | [<<$rec>> EXCEPT ![$int].a = $int][1]
    """,
    "recs": """
        {$rec, $rec} | $recs \\cup {$rec} | [a : $set, b : {$set}] | {#3 \\in $recs : #3.a = 1}
    """,
    "str": "$str \\o $str | ToString($any) | SubSeq($str, 1, $int) | Tail($str)",
    "any_set": """
        $set | $recs | {$any, $any, $any} | SUBSET ($set \\cap 0..3) | $set \\X {$any, $any}
        | [$set \\cap 0..2 -> {$any, $any}] | $any_set \\cup $any_set | $any_set \\ $any_set
    """,
    "any": """
        $int | $bool | $set | $seq | $fun | $rec | $str | $any_set | <<$any, $any>> | $any :> $any
        | CHOOSE #3 \\in $any_set : TRUE | [#3 \\in $any_set |-> #3]
    """,
    "guard": "$bool | ENABLED $step | ~ENABLED <<$step>>_vars | ENABLED <<$set_x>>_vars",
    "small": "$int % 3",
    "few": "$set \\cap 0..2",
    "set_x": """
        x' = $small | x' \\in $few | UNCHANGED x | Put(x, $small) | Is(x', $small) | $small = x'
        | $set_x \\/ $set_x | $bool /\\ $set_x | IF $bool THEN $set_x ELSE $set_x | Count(1, x)
        | \\E #1 \\in $few : x' = #1 | LET #1 == $small IN x' = #1 \\/ x' = (#1 + 1) % 3
        | x' \\in 0..2 /\\ x' # $int | \\A #1 \\in {0} \\cup $few : x' \\in 0..#1 | Do($set_x)
        | LET #3 == x' + 1 IN x' \\in 0..2 /\\ #3 > $int | x' \\in 0..2 /\\ Sum' > $int
        | $set_x /\\ $set_x | (x = 1)'
    """,
    "set_y": """
        y' = $few | y' \\subseteq $few | UNCHANGED y | y' = y \\cup {$small} | y' = y \\ {x'}
        | y' \\in SUBSET $few | CASE $bool -> $set_y [] OTHER -> $set_y | Put(y, $few)
        | $set_y /\\ ($bool => UNCHANGED y) | [$set_y]_y
    """,
    "set_z": "z' = [z EXCEPT ![$small] = $small] | UNCHANGED z | UNCHANGED <<z>>",
    "step": """
        $set_x /\\ $set_y /\\ $set_z | $set_x /\\ $set_y /\\ $set_z | $set_x /\\ UNCHANGED <<y, z>>
        | vars' = <<$small, $few, z>> | $bool /\\ $step | $step \\/ $step | <<$step>>_Sum
        | \\E #1 \\in $few : $bool+1 /\\ x' = #1 /\\ $set_y /\\ $set_z | $step \\cdot $step
        | $set_x /\\ UNCHANGED <<y, Sum, z>> | [a |-> x, b |-> y]' = [a |-> $small, b |-> $few] /\\ $set_z
    """,
}
LEAVES = {
    "int": ["0", "1", "2", "3", "(-1)"],
    "bool": ["TRUE", "TRUE", "FALSE"],
    "set": ["{}", "{1, 2}", "(0..2)"],
    "ints": ["Nat", "{0, 2}"],
    "type": ["Int", "{M1}"],
    "seq": ["<<>>", "<<1, 2>>", "<<2, 0, 1>>"],
    "fun": ["(0 :> 1 @@ 2 :> 3)", "<<4>>"],
    "rec": ["[a |-> 1, b |-> {}]"],
    "recs": ["{[a |-> 1, b |-> {1}], [a |-> 2, b |-> {}]}"],
    "str": ['"a"', '"ab"', '""', '"é"'],
    "any_set": ['{"a", M2}', "{<<>>, {}}"],
    "any": ["M1", "M3", '"b"', "TRUE", "1"],
    "guard": ["TRUE"],
    "small": ["0", "1", "2", "((x + 1) % 3)"],
    "few": ["{1}", "{0, 2}", "y"],
    "set_x": ["(x' = (x + 1) % 3)", "(x' \\in 0..2)"],
    "set_y": ["(y' = y)", "(y' = {x})"],
    "set_z": ["(z' = z)"],
    "step": ["(x' = (x + 1) % 3 /\\ UNCHANGED <<y, z>>)"],
}
_RULES = {
    kind: [rule.strip() for rule in re.split(r"\s\|\s", rules)] for kind, rules in GRAMMAR.items()
}
_VALUES = ("int", "bool", "set", "seq", "rec", "any")


class Writer:
    def __init__(self, random, names, slips):
        self._random, self._names, self._slips, self._made = random, names, slips, 0

    def write(self, kind, depth, integers=()):
        random = self._random
        if kind in _VALUES and random.random() < self._slips:
            kind = random.choice(_VALUES)
        if depth == 0 or random.random() < 0.12:
            names = [*self._names.get(kind, ()), *(integers if kind == "int" else ())]
            return random.choice(LEAVES[kind] + 3 * names)
        self._made += 1
        new = {f"#{i}": f"n{self._made}_{i}" for i in (1, 2, 3)}

        def fill(hole):
            if hole[0] in new:
                return new[hole[0]]
            bound = list(new.values())[: int(hole[2] or 0)]
            return self.write(hole[1], depth - 1, (*integers, *bound))

        return "(" + re.sub(r"\$(\w+)(?:\+(\d))?|#\d", fill, random.choice(_RULES[kind])) + ")"


def assumptions(random, count):
    """A module whose assumptions each print one expression, for several values of its names."""
    writer = Writer(random, {"int": ["i"], "set": ["S"], "seq": ["s"]}, slips=0.01)
    bounds = "\\A i \\in {0, 1, 2}, S \\in {{1}, {0, 1, 2}}, s \\in {<<1, 2, 3>>}"
    exprs = [writer.write(random.choice(_VALUES), random.randint(2, 4)) for _ in range(count)]
    return PRELUDE + "".join(f"ASSUME {bounds} : PrintT({expr})\n" for expr in exprs)


def system(random):
    """A module and a cfg, with at most 648 states."""
    writer = Writer(random, {"int": ["x", "z[1]"], "set": ["y"], "fun": ["z"]}, slips=0)
    write = writer.write
    module = f"""{PRELUDE}
VARIABLES x, y, z
vars == <<x, y, z>>
Sum == x + Cardinality(y)
Put(v, e) == v' = e
Is(v, e) == v = e
Do(A) == A
RECURSIVE Count(_, _)
Count(n, v) == IF n = 0 THEN x' = v ELSE Count(n - 1, v) \\/ Count(n - 1, (v + 1) % 3)
Init == x \\in {{0, 1}} /\\ Is(y, {{x}}) /\\ z = [k \\in 0..2 |-> 0]
A == {write("guard", 2)} /\\ {write("step", 3)}
B(p) == x # p /\\ {write("step", 2)}
Stir == x' = (x + 1) % 3 /\\ y' \\in {{y \\cup {{x}}, {{z[x]}}}} /\\ z' = [z EXCEPT ![1] = x]
Next == A \\/ (\\E p \\in 0..1 : B(p)) \\/ {random.choice(["Stir", "Stir", "Stir", "FALSE"])}
Spec == Init /\\ [][Next]_vars /\\ {random.choice("WS")}F_vars(A) /\\ WF_x(B(0))
Inv == Sum < 5 \\/ {write("guard", 2)}
Steps == [][Sum' >= Sum \\/ {write("bool", 1)}]_vars
Live == {write("bool", 1)} ~> x = 2
Bound == {write("bool", 1)} \\/ x < 2
Seen == <<x, y>>
"""
    extras = ["INVARIANT Inv", "PROPERTY Steps", "CONSTRAINT Bound", "CHECK_DEADLOCK FALSE"]
    extras.append(random.choice(["PROPERTY Live", "VIEW Seen"]))
    chosen = [line for line in extras if random.random() < 0.5]
    return module, "\n".join(["SPECIFICATION Spec", CONSTANTS, *chosen])
