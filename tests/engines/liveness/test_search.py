"""How good the lassos are, and how the search behaves on graphs too large to enumerate."""

import subprocess
import sys

import numpy as np
import pytest
from engines.liveness.graphs import checked_lasso, graph_of

from riata.core.diagnostics import RiataError
from riata.engines.compiled import native
from riata.engines.compiled.build import Builder
from riata.engines.compiled.graph import label_in_c
from riata.engines.liveness.components import label_in_python
from riata.engines.liveness.formula import (
    FALSE,
    Obligation,
    all_of,
    always,
    any_of,
    eventually,
    fair,
    state_atom,
    step_atom,
)
from riata.engines.liveness.graph import Graph
from riata.engines.liveness.search import find_lasso

P, Q, R = map(state_atom, range(3))
A, B = map(step_atom, range(2))


def often(formula):
    return always(eventually(formula))


def leads_to(cause, effect):
    return always(any_of([~cause, eventually(effect)]))


def shape(graph, claim, *assumed):
    lasso = checked_lasso(graph, Obligation("Prop", claim, all_of(assumed)))
    return lasso and (lasso.states[: lasso.loop], lasso.states[lasso.loop :])


def test_without_fairness_the_behaviour_stops_at_once():
    assert shape(graph_of([(), {0}], [(0, 1), (1, 0)]), eventually(P)) == ([], [0])


def test_the_nearer_of_two_traps_is_chosen():
    graph = graph_of([{0}, {0}, {0}, (), {0}, ()], [(0, 1), (1, 4), (4, 5), (0, 2), (2, 3)])
    assert shape(graph, often(P), fair(False, P, FALSE)) == ([0, 2], [3])


def test_the_cause_of_a_leads_to_may_lie_on_the_loop():
    ring = graph_of([(), (), {0}], [(0, 1, 0), (1, 2, 0), (2, 0, 0)])
    assert shape(ring, leads_to(P, Q), often(A)) == ([], [0, 1, 2])


def test_the_prefix_makes_a_detour_if_the_violation_needs_one():
    graph = graph_of([(), {0}, {2}], [(0, 2), (0, 1), (1, 0)])
    assert shape(graph, leads_to(P, Q), eventually(always(R))) == ([0, 1, 0], [2])


def test_the_loop_visits_only_what_fairness_needs():
    size = 12
    edges = [(s, t) for s in range(size) for t in range(size) if s != t]
    graph = graph_of([{5: {0}, 9: {1}}.get(s, ()) for s in range(size)], edges)
    prefix, loop = shape(graph, FALSE, often(P), often(Q))
    assert (prefix, sorted(loop)) == ([], [0, 5, 9])


def test_a_detour_that_a_later_step_makes_needless_is_dropped():
    graph = graph_of([()] * 4, [(0, 1, 0), (1, 0), (0, 2), (2, 3, 0, 1), (3, 0)])
    assert shape(graph, FALSE, often(A), often(B)) == ([], [0, 2, 3])


def test_the_right_one_of_parallel_edges_is_taken():
    graph = graph_of([(), ()], [(0, 1), (0, 1, 0), (0, 1, 1), (1, 0)])
    lasso = checked_lasso(graph, Obligation("Prop", FALSE, often(B)))
    assert graph.step_bits[lasso.edges, 0].tolist() == [2, 0]


def test_strong_fairness_is_met_by_avoiding_the_states_that_enable_it():
    graph = graph_of([(), {0}, ()], [(0, 1, 1), (1, 0, 1), (0, 2, 1), (2, 0, 1)])
    assert shape(graph, FALSE, often(B), fair(True, P, A)) == ([], [0, 2])
    assert shape(graph, eventually(always(~P)), fair(True, P, A)) is None


def test_a_graph_may_have_no_states_or_no_atoms():
    assert shape(graph_of([], [], initial=0), eventually(P)) is None
    assert shape(graph_of([()], [], atoms=0), FALSE) == ([], [0])


def test_a_hundred_fairness_conditions_add_no_cases():
    size = 100
    ring = [(s, (s + 1) % size, s) for s in range(size)]
    graph = graph_of([{s} for s in range(size)], ring, atoms=size)
    fairness = [fair(True, state_atom(s), step_atom(s)) for s in range(size)]
    assert shape(graph, often(state_atom(70)), *fairness) is None
    assert shape(graph, often(state_atom(70)), *fairness[:69]) == ([*range(69)], [69])
    assert shape(graph, eventually(always(P)), *fairness) == ([], [*range(size)])


def test_too_many_cases_are_refused():
    size = 14
    graph = graph_of([range(2 * size)], [], atoms=2 * size)
    choices = [any_of([always(state_atom(i)), always(state_atom(size + i))]) for i in range(size)]
    with pytest.raises(RiataError, match="checking Prop takes more than 4,096 temporal cases"):
        shape(graph, FALSE, *choices)


def torus(side):
    """Step atom 0 goes right and 1 goes down. P is the middle of the top row, and Q a far state."""
    states = np.arange(side * side, dtype=np.uint32)
    right = states - states % side + (states + 1) % side
    targets = np.stack([states, right, (states + side) % len(states)], axis=1).ravel()
    bits = np.zeros((len(states), 1), np.uint32)
    bits[side // 2], bits[-1] = 1, 2
    steps = np.tile(np.arange(3, dtype=np.uint32), len(states)).reshape(-1, 1)
    for array in (targets, bits, steps):
        array.flags.writeable = False
    return Graph(1, bits, states.repeat(3), targets, steps)


def test_a_large_graph():
    side = 300
    graph = torus(side)
    prefix, loop = shape(graph, leads_to(P, Q), often(A), often(B))
    assert (prefix, len(loop)) == ([], 2 * side)
    assert shape(graph, leads_to(P, ~P), often(A)) is None
    prefix, loop = shape(graph, often(~Q))
    assert (len(prefix), loop) == (2 * side - 2, [side * side - 1])


def test_a_poll_may_end_the_search_anywhere_and_the_graph_stays_usable():
    obligation = Obligation("Prop", leads_to(P, Q), often(A))
    sizes = []
    expected = find_lasso(torus(6), obligation, sizes.append)
    assert max(sizes) > 0
    for stop in range(len(sizes)):
        graph, polls = torus(6), iter(range(stop, -1, -1))

        def poll(size, polls=polls):
            if not next(polls):
                raise InterruptedError

        with pytest.raises(InterruptedError):
            find_lasso(graph, obligation, poll)
        assert checked_lasso(graph, obligation) == expected


def test_both_component_searches_agree_with_scipy():
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    library = native.declare(Builder().runtime())
    random = np.random.default_rng(0)
    for _ in range(300):
        size = int(random.integers(1, 40))
        offsets = np.append(0, np.cumsum(random.integers(0, 4, size))).astype(np.int32)
        targets = random.integers(0, size, offsets[-1]).astype(np.int32)
        ours = label_in_python(offsets, targets)
        assert (label_in_c(library, offsets, targets) == ours).all()
        matrix = csr_array((np.ones(len(targets)), targets, offsets), (size, size))
        theirs = connected_components(matrix.toarray(), connection="strong")[1]
        assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


def test_a_graph_needs_no_scipy_and_every_process_finds_the_same_lasso(repository):
    script = (
        "import sys; sys.modules['scipy'] = None\n"
        "from engines.liveness.test_search import *\n"
        "print(shape(torus(9), leads_to(P, Q), often(A), often(B)))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=repository / "tests")
    assert output.decode().strip() == str(shape(torus(9), leads_to(P, Q), often(A), often(B)))
