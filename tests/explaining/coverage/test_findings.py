"""What is said of a run, and the series that are plotted."""

import pytest
from explaining.coverage.written import own_sample, queue_sample

from riata.core.samples import Run, Sample
from riata.explaining.coverage.findings import caveats, differences, findings
from riata.explaining.coverage.measures import rates, shares


def kinds(*samples):
    return {found.subject: found.kind.value for found in findings(Run(samples))}


@pytest.mark.parametrize(
    ("distinct", "kind"),
    [
        ({1: 100, 2: 200, 3: 300, 4: 400}, "rising"),
        ({1: 900, 2: 950, 3: 980, 4: 1000}, "slowing"),
        ({1: 900, 2: 995, 3: 1000, 4: 1000}, "levelled-off"),
        ({1: 1000, 2: 1010, 3: 990, 4: 1000}, "levelled-off"),
        ({4: 1000}, "undecided"),
        ({1: 10, 100: 1000}, "undecided"),
        ({1: 10, 100: 10}, "levelled-off"),
        ({99: 1000, 100: 1000}, "undecided"),
        ({1: None, 2: None}, "undecided"),
    ],
)
def test_discovery(distinct, kind):
    assert kinds(*(own_sample(t, distinct=n) for t, n in distinct.items())) == {"discovery": kind}


def test_a_run_that_stood_still_has_not_levelled_off():
    busy = [own_sample(t, distinct=100 * t) for t in (1, 2, 3, 4)]
    idle = [own_sample(t, distinct=400, generated=4000) for t in range(5, 20)]
    assert kinds(*busy, *idle) == {"discovery": "rising"}


def test_the_words():
    assert [found.message for found in findings(Run(map(queue_sample, (1, 2, 3, 4))))] == [
        "Discovery is still rising: 50% of the distinct states came after 2 s. "
        "A longer run will find more.",
        "Crash was never taken.",
        "Drop is rare: 4 of 4,000 steps (0.1%).",
        "open is no longer growing: stuck at 2 values since 1 s.",
    ]


def test_an_even_share_of_many_actions_is_not_rare():
    actions = {f"A{n}": 1000 for n in range(200)} | {"Odd": 50}
    assert kinds(own_sample(1, actions=actions)) == {"discovery": "undecided", "Odd": "rare"}


def test_tlc_zero_is_not_called_never_taken_and_its_init_is_no_action():
    sample = Sample(1, actions={"MCInit": 1, "Step": 1000, "Finish": 0})
    assert kinds(sample) == {"discovery": "undecided", "Finish": "never-followed"}
    assert any("MCInit is taken to be the initial" in note for note in caveats(Run([sample])))


def test_an_action_of_ours_may_be_named_like_init():
    assert kinds(own_sample(1, actions={"ReInit": 1, "Step": 1000}))["ReInit"] == "rare"


def test_variables():
    values = [{"few": 3, "many": 500, "late": 2 + t // 4, "more": 100 * t} for t in (1, 2, 3, 4)]
    found = kinds(*(own_sample(t + 1, distinctvalues=v) for t, v in enumerate(values)))
    assert found == {"discovery": "undecided", "few": "stuck", "many": "saturated"}


def test_an_exhaustive_search_is_not_judged_as_a_simulation():
    assert kinds(Sample(1, distinct=5, queue=3), Sample(2, distinct=5, queue=2)) == {
        "discovery": "search"
    }


def test_only_twofold_differences_are_listed():
    runs = Run([queue_sample(1)]), Run([queue_sample(2, drops=111)])
    assert [found.message for found in differences(*runs, ("a", "b"))] == [
        "Distinct states: 500 in 1 s for a, 1,000 in 2 s for b.",
        "Share of Drop: 0.1% in a, 10% in b.",
        "Values of items: 400 values in a, 800 values in b.",
    ]


def test_rates_are_differences_with_gaps():
    totals = [(1, 5), (1, 10), (3, 30), (4, 29), (5, None), (6, 50), (7, 60)]
    samples = [Sample(time, distinct=count) for time, count in totals]
    found = rates(samples, lambda sample: sample.distinct)
    assert found == [(1, 10), (3, 10), (4, 0), (5, None), (6, None), (7, 10)]


def test_shares_are_of_each_interval():
    counts = [{"A": 10, "B": 0}, {"A": 10, "B": 0}, {"A": 15, "B": 15}]
    found = shares([own_sample(t + 1, actions=c) for t, c in enumerate(counts)], ["A", "B"])
    assert found == {"A": [(1, 1), (3, 0.25)], "B": [(1, 0), (3, 0.75)]}
