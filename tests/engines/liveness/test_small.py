"""The plain decision for small graphs against the search. `checked_lasso` compares them too."""

import subprocess
import sys
from random import Random

import pytest
from engines.liveness.graphs import graph_of, small_graph
from engines.liveness.test_brute_force import ATOMS, build, random_assumption, random_formula

from riata.engines.liveness import formula as f
from riata.engines.liveness import small
from riata.engines.liveness.search import find_lasso

CLOCK = """EXTENDS Naturals
VARIABLE x
Init == x = 0
Next == x' = (x + 1) % 30
Spec == Init /\\ [][Next]_x /\\ WF_x(Next)
Returns == x = 7 ~> x = 0"""


def clustered_graph(random):
    size, density = random.randint(5, 40), random.choice([0.1, 0.5, 0.9])

    def atoms():
        return [atom for atom in ATOMS if random.random() < density]

    pairs = [(random.randrange(s), s) for s in range(2, size)]
    for source in random.choices(range(size), k=size):
        pairs.append((source, min(max(source + random.randint(-3, 2), 0), size - 1)))
    return graph_of([atoms() for _ in range(size)], [(*it, *atoms()) for it in pairs], 2, atoms=33)


def test_it_agrees_with_the_search_on_graphs_with_many_components():
    verdicts = []
    for seed in range(400):
        random = Random(seed)
        graph = clustered_graph(random)
        assumed = f.all_of(build(random_assumption(random)) for _ in range(random.randint(0, 4)))
        obligation = f.Obligation("P", build(random_formula(random, random.randint(1, 4))), assumed)
        verdicts.append(find_lasso(graph, obligation, lambda size: None) is not None)
        assert small_graph(graph).breaks(obligation) is verdicts[-1], seed
    assert 80 < sum(verdicts) < 320


def test_it_gives_no_answer_past_its_allowance(monkeypatch):
    monkeypatch.setattr(small, "_ALLOWANCE", 3)
    obligation = f.Obligation("P", f.eventually(f.state_atom(0)))
    assert small_graph(clustered_graph(Random(0))).breaks(obligation) is None


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
def test_a_small_model_that_passes_needs_no_numpy(engine, write_spec):
    spec = write_spec(CLOCK, "SPECIFICATION Spec\nPROPERTY Returns")
    script = (
        "import riata, sys; "
        "print(riata.check(sys.argv[1], engine=sys.argv[2]).verdict, 'numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, spec, engine]) == b"ok False\n"
