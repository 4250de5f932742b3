---- MODULE RiataWalks ----
\* Searches that the modules on graphs and relations share. Step(x) is the part of the finite set
\* `nodes` that lies one step from x. No path needs more steps than there are nodes.
LOCAL INSTANCE Sequences
LOCAL FoldLeft(op(_, _), base, seq) == PRIMITIVE
LOCAL SetToSeq(S) == PRIMITIVE

\* All that lies one or more steps from `start`.
Beyond(start, Step(_), nodes) ==
    LET Widen(search, ignored) ==
            IF search.rim = {} THEN search
            ELSE LET rim == (UNION {Step(x) : x \in search.rim}) \ search.seen
                 IN  [seen |-> search.seen \cup rim, rim |-> rim]
    IN  FoldLeft(Widen, [seen |-> {}, rim |-> {start}], SetToSeq(nodes)).seen

\* The pairs <<x, y>> with y one or more steps from x.
Closure(Step(_), nodes) == UNION {{<<x, y>> : y \in Beyond(x, Step, nodes)} : x \in nodes}

\* The non-empty paths that visit no node twice.
PathsWithoutRepeats(Step(_), nodes) ==
    LET Longer(p) == {Append(p, x) : x \in Step(p[Len(p)]) \ {p[i] : i \in DOMAIN p}}
        Grow(paths, ignored) ==
            [all |-> paths.all \cup paths.longest,
             longest |-> UNION {Longer(p) : p \in paths.longest}]
    IN  FoldLeft(Grow, [all |-> {}, longest |-> {<<x>> : x \in nodes}], SetToSeq(nodes)).all
====
