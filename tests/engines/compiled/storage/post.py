"""A model whose steps lead back to old states, and whose values take many shapes."""

import riata
from riata.formats.itf import encode_trace

POST = """
EXTENDS Naturals, FiniteSets, Sequences, TLC, TLCExt
CONSTANTS P, N
VARIABLES clock, box, notes, last
vars == <<clock, box, notes, last>>
Init == clock = [p \\in P |-> 0] /\\ box = {} /\\ notes = <<>> /\\ last \\in P
Tick(p) == clock' = [clock EXCEPT ![p] = (@ + 1) % N] /\\ last' = p /\\ UNCHANGED <<box, notes>>
Send(p) == /\\ Cardinality(box) < 2
           /\\ box' = box \\cup {[from |-> p, at |-> clock[p] * 2^40]}
           /\\ UNCHANGED <<clock, notes, last>>
Take(m) == \\/ m.at = 0 /\\ box' = box \\ {m} /\\ UNCHANGED <<clock, notes, last>>
           \\/ m.at < 0 /\\ UNCHANGED vars
Note(i) == /\\ i \\notin DOMAIN notes /\\ box # {} /\\ notes' = notes @@ (i :> ToString(i))
           /\\ UNCHANGED <<clock, box, last>>
Next == \\/ \\E p \\in P : Tick(p) \\/ Send(p)
        \\/ \\E m \\in box : Take(m)
        \\/ \\E i \\in 1..2 : Note(i)
Spec == Init /\\ [][Next]_vars /\\ WF_vars(Note(1))
Late == \\A p \\in P : clock[p] = N - 1
Calm == ~(Late /\\ DOMAIN notes = 1..2 /\\ \\E m, k \\in box : 0 < m.at /\\ m.at < k.at)
Sound == Late => Cardinality(box) <= 2
Noted == (\\E m \\in box : m.at > 0) ~> 1 \\in DOMAIN notes
NotedTwice == Late ~> 2 \\in DOMAIN notes
Swaps == Permutations(P)
Outline == <<clock, notes, {m.from : m \\in box}, box>>
ByLevel == <<clock, box, notes, TLCGet("level") % 2>>
Coarse == <<clock, notes, Cardinality(box)>>
Kind == \\A m \\in box : m.at = 0 \\/ m.from = last \\/ ~Late \\/ clock[m.from] * 2^40 = m.at
Counted == TLCSet(1, TLCGetOrDefault(1, 0) + 1)
AllCounted == TLCGet(1) = TLCGet("distinct")
"""
SECTIONS = {
    "plain": "INVARIANT Sound",
    "violation": "INVARIANT Calm",
    "symmetry": "INVARIANT Sound SYMMETRY Swaps",
    "symmetry and view": "INVARIANT Calm SYMMETRY Swaps VIEW Outline",
    "view of the level": "VIEW ByLevel",
    "hiding view": "INVARIANT Calm VIEW Coarse",
    "registers": "INVARIANT Counted POSTCONDITION AllCounted",
    "liveness": "PROPERTY Noted",
    "lasso": "PROPERTY NotedTwice",
}


def write_post(write_spec, name):
    return write_spec(POST, f"SPECIFICATION Spec CONSTANTS P = {{a, b, c}} N = 3 {SECTIONS[name]}")


def essence(result):
    """All that must not depend on where the states were kept. After a failure the rest may."""
    said = sorted((w.code, w.message) for w in result.warnings if w.code != "worker-lost")
    traces = [it.trace and encode_trace(it.trace) for it in (result, *result.further)]
    found = result.verdict, result.error, result.distinct, result.depth, traces, said
    if result.verdict != "ok":
        return found
    counts = [(it.name, it.steps, it.distinct) for it in result.coverage.actions]
    branches = [str(span) for span in result.untaken_branches]
    return *found, result.generated, result.bound, result.coverage.initial, counts, branches


def check(spec, **options):
    """The result, and what the search had to say."""
    notices = []

    def note(progress):
        notices[:] = progress.notices or notices

    result = riata.check(spec, **{"engine": "compiled", "on_progress": note, **options})
    return result, "\n".join(notices)
