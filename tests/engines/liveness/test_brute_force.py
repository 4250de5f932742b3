"""The search against an enumeration of lassos, on random graphs, formulas and fairness.

Formulas here are plain tuples with an evaluator of their own, so that the simplifications in
`Formula` are under test too.
"""

from itertools import product
from random import Random

import pytest
from engines.liveness.graphs import checked_lasso, graph_of, is_set

from riata.engines.liveness import formula as f

ATOMS = (0, 31, 32)  # Either side of a word's end.
LONGEST = 6
CASES = 250
PLACES = {atom: 64 * place for place, atom in enumerate(product(("state", "step"), ATOMS))}
"""Where each atom's positions begin, in the one integer that describes a path."""


def random_graph(random):
    size = random.randint(1, 5)
    initial = random.randint(1, min(2, size))

    def atoms():
        return [atom for atom in ATOMS if random.random() < 0.5]

    pairs = [(random.randrange(s), s) for s in range(initial, size) if random.random() < 0.95]
    pairs += [(random.randrange(size), random.randrange(size)) for _ in range(random.randint(0, 4))]
    pairs += [(s, s) for s in range(size)]
    random.shuffle(pairs)
    edges = [(s, t, *(atoms() if s != t or random.random() < 0.2 else ())) for s, t in pairs]
    return graph_of([atoms() for _ in range(size)], edges, initial, atoms=33)


def random_formula(random, depth, nested=False):
    if depth == 0 or random.random() < 0.1:
        atom = ("step" if nested and random.random() < 0.3 else "state", random.choice(ATOMS))
        return atom if random.random() < 0.6 else ("~", atom)
    operator = random.choice(["~", "/\\", "\\/", "<=>", "[]", "[]", "<>", "<>", "~>", "WF", "SF"])
    nested = nested or operator in ("[]", "<>", "~>")
    if operator in ("WF", "SF"):
        return random_fairness(random, operator)
    arity = 1 if operator in ("~", "[]", "<>") else 2
    return operator, *(random_formula(random, depth - 1, nested) for _ in range(arity))


def random_fairness(random, operator):
    return operator, ("state", random.choice(ATOMS)), ("step", random.choice(ATOMS))


def random_assumption(random):
    if random.random() < 0.8:
        return random_fairness(random, random.choice(["WF", "SF"]))
    return random_formula(random, 2)


def build(tree):
    operator, *args = tree
    if operator in ("state", "step"):
        return (f.state_atom if operator == "state" else f.step_atom)(args[0])
    a, b = build(args[0]), build(args[-1])
    return {
        "~": lambda: ~a,
        "/\\": lambda: f.all_of([a, b]),
        "\\/": lambda: f.any_of([a, b]),
        "<=>": lambda: f.any_of([f.all_of([a, b]), f.all_of([~a, ~b])]),
        "[]": lambda: f.always(a),
        "<>": lambda: f.eventually(a),
        "~>": lambda: f.always(f.any_of([~a, f.eventually(b)])),
        "WF": lambda: f.fair(False, a, b),
        "SF": lambda: f.fair(True, a, b),
    }[operator]()


class Behaviour:
    """A lasso. A formula's value is the set of positions where it holds, as the bits of an int."""

    def __init__(self, path, loop):
        self.length, self.atoms = path
        self.loop, self.everywhere = loop, (1 << self.length) - 1

    def eventually(self, where):
        return self.everywhere if where >> self.loop else (1 << where.bit_length()) - 1

    def always(self, where):
        return self.everywhere ^ self.eventually(self.everywhere ^ where)

    def where(self, tree):
        operator, *args = tree
        if operator in ("state", "step"):
            return self.atoms >> PLACES[tree] & self.everywhere
        a, *rest = map(self.where, args)
        not_a = self.everywhere ^ a
        match operator, rest:
            case "~", []:
                return not_a
            case "[]", []:
                return self.always(a)
            case "<>", []:
                return self.eventually(a)
            case "/\\", [b]:
                return a & b
            case "\\/", [b]:
                return a | b
            case "<=>", [b]:
                return not_a ^ b
            case "~>", [b]:
                return self.always(not_a | self.eventually(b))
            case "WF", [b]:
                return self.always(self.eventually(not_a)) | self.always(self.eventually(b))
            case "SF", [b]:
                return self.eventually(self.always(not_a)) | self.always(self.eventually(b))
        raise ValueError(tree)

    def atom(self, kind, index, at):
        return bool(self.where((kind, index)) >> at & 1)

    def violates(self, claim, assumptions):
        return not self.where(claim) & 1 and all(self.where(tree) & 1 for tree in assumptions)


def letter(graph, edge):
    rows = {"state": (graph.state_bits, graph.sources[edge]), "step": (graph.step_bits, edge)}
    return sum(is_set(*rows[kind], index) << place for (kind, index), place in PLACES.items())


def behaviour_of(graph, lasso):
    atoms = sum(letter(graph, edge) << at for at, edge in enumerate(lasso.edges))
    return Behaviour((len(lasso.edges), atoms), lasso.loop)


def behaviours(graph):
    """Every lasso of at most `LONGEST` edges, but for those that take an edge twice in a row."""
    sources, targets = graph.sources.tolist(), graph.targets.tolist()
    letters = [letter(graph, edge) for edge in range(len(sources))]
    paths = [([e], letters[e]) for e, source in enumerate(sources) if source < graph.initial]
    found = set()
    while paths:
        path, atoms = paths.pop()
        end = targets[path[-1]]
        found |= {((len(path), atoms), loop) for loop, e in enumerate(path) if sources[e] == end}
        if len(path) < LONGEST:
            onward = [e for e, source in enumerate(sources) if source == end and e != path[-1]]
            paths += [([*path, e], atoms | letters[e] << len(path)) for e in onward]
    return [Behaviour(*lasso) for lasso in sorted(found)]


@pytest.mark.parametrize("batch", range(16))
def test_search_agrees_with_enumeration(batch):
    verdicts = []
    for seed in range(batch * CASES, (batch + 1) * CASES):
        random = Random(seed)
        if seed % 2 == 0:  # Each graph serves twice, as it does when a model has two properties.
            graph = random_graph(random)
            lassos = behaviours(graph)
            assumptions = [random_assumption(random) for _ in range(random.randint(0, 3))]
        claim = random_formula(random, random.randint(1, 4))
        obligation = f.Obligation("P", build(claim), f.all_of(map(build, assumptions)))
        lasso = checked_lasso(graph, obligation)
        if lasso:
            assert behaviour_of(graph, lasso).violates(claim, assumptions), seed
        rivals = (b for b in lassos if lasso is None or b.loop < lasso.loop)
        assert not any(rival.violates(claim, assumptions) for rival in rivals), seed
        verdicts.append(lasso is None)
    assert CASES / 5 < sum(verdicts) < CASES * 4 / 5


def test_direct_evaluation_agrees_with_the_definitions():
    for seed in range(500):
        random = Random(seed)
        graph, claim = random_graph(random), random_formula(random, 4)
        assumption = random_assumption(random)
        lasso = random.choice(behaviours(graph))
        violated = f.Obligation("P", build(claim), build(assumption)).violated_by(
            lasso.length,
            lasso.loop,
            lambda index, at, lasso=lasso: lasso.atom("state", index, at),
            lambda index, at, lasso=lasso: lasso.atom("step", index, at),
        )
        assert violated == bool(lasso.violates(claim, [assumption])), seed
