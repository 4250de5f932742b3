"""The story, the chains of writes and the suspects, in a browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect
from views.report.reading import BALLOTS, cell, marked, open_tab

import riata
from riata.core.stories import Passing, Suspect
from riata.core.trace import Action, Step
from riata.views.report.page import report

RELAY = """EXTENDS Naturals
VARIABLES a, b, c, clock
Init == a = 0 /\\ b = 0 /\\ c = 0 /\\ clock = 0
Tick == clock' = clock + 1 /\\ UNCHANGED <<a, b, c>>
First == a = 0 /\\ a' = 5 /\\ UNCHANGED <<b, c, clock>>
Second == a # 0 /\\ b = 0 /\\ b' = a + 1 /\\ UNCHANGED <<a, c, clock>>
Third == b # 0 /\\ c' = b * 2 /\\ UNCHANGED <<a, b, clock>>
Next == Tick \\/ First \\/ Second \\/ Third
Small == c < 10"""


def played(*states):
    lines = ["Error: Invariant Small is violated.", "Error: The behavior up to this point is:"]
    for number, state in enumerate(states, 1):
        values = zip(("a", "b", "c", "clock"), state, strict=True)
        lines += [f"State {number}: ", *(f"/\\ {name} = {value}" for name, value in values), ""]
    return "\n".join(lines)


@pytest.fixture
def relay(show, write_spec, tmp_path):
    """`a` is written in step 1, `b` in step 42 and `c` in step 43."""
    ticks = [(5, 0, 0, clock) for clock in range(41)]
    (tmp_path / "tlc.out").write_text(played((0, 0, 0, 0), *ticks, (5, 6, 0, 40), (5, 6, 12, 40)))
    spec = write_spec(RELAY, "INIT Init NEXT Next INVARIANT Small")
    return show("explain", tmp_path / "tlc.out", "--spec", spec)


def steps(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(e => Number(e.dataset.step))")


def test_the_report_opens_on_the_story_with_the_other_steps_folded(relay):
    assert relay.inner_text("[role=tab][aria-selected=true]") == "Story"
    assert steps(relay, ".event[data-step]") == [1, 42, 43]
    relay.click(".event[data-step='42'] .taken")
    assert relay.input_value("#step") == "42"
    expect(relay.locator("#details .source")).to_contain_text("b' = a + 1")
    relay.keyboard.press("ArrowUp")
    assert steps(relay, ".event.selected") == [1]
    relay.get_by_text("steps 2–41").click()
    assert steps(relay, ".event[data-step]") == list(range(1, 44))


def test_a_click_on_a_value_shows_the_writes_behind_it_and_scrolls_to_them(relay):
    relay.locator(".failure").get_by_text("c = 12").click()
    assert steps(relay, ".chain > *") == [43, 42, 1]
    assert "a = 5, from step 1" in relay.inner_text(".chain")
    open_tab(relay, "Values")
    assert (marked(relay)["var c"], marked(relay)["var b"]) == ([43], [42])
    cell(relay, "a", 43).click()
    expect(cell(relay, "a", 1)).to_be_in_viewport()
    assert marked(relay) == {"var a": [1]}


def test_a_chain_follows_messages_and_guards(show):
    page = show("check", BALLOTS, "--engine", "interpreted")
    page.locator(".event", has_text="BecomeLeader(s1)").locator(".write").first.click()
    actions = [text.split("(")[0] for text in page.locator(".chain .taken").all_inner_texts()]
    assert list(dict.fromkeys(actions)) == ["BecomeLeader", "Count", "Grant", "Timeout"]
    page.locator(".chain .step-link", has_text="Grant").first.click()
    expect(page.locator(".event.selected")).to_contain_text("Grant")
    expect(page.locator(".chain")).to_contain_text("BecomeLeader")


def test_a_suspect_is_seen_beside_its_passing_behaviour(page, write_spec, tmp_path):
    spec = write_spec(RELAY, "INIT Init NEXT Next INVARIANT Small")
    found = riata.check(spec, engine="interpreted").explanation
    start, first, second, _ = found.trace.steps
    tick = Step({**first.state, "clock": 1}, Action("Tick"))
    other = replace(second, state={**tick.state, "b": 4})
    passing = Passing(
        replace(found.trace, steps=(start, first, tick, other)), 2, "There b is <small>."
    )
    suspect = Suspect(2, second.action, second.action.span, "No other does that.", passing)
    (tmp_path / "r.html").write_text(report("Relay", [replace(found, suspects=(suspect,))]))
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator(".suspect")).to_contain_text("No other does that.")
    expect(page.locator(".event.suspected")).to_contain_text("Second")
    page.get_by_text("Compare with a behaviour that passes").click()
    expect(page.locator(".comparison")).to_contain_text("There b is <small>.")
    differing = page.locator(".comparison .suspected .changes").all_inner_texts()
    assert differing == ["b = 6", "b = 4"]
    # The step that only the passing behaviour takes does not shift the others.
    assert page.locator(".comparison tbody th").all_inner_texts() == ["", "2", "2", "3", "3", ""]


def test_a_write_of_the_same_value_counts_as_setting_it(show, write_spec):
    body = """EXTENDS Naturals
VARIABLES x, n
Init == x = 0 /\\ n = 0
Set == n = 0 /\\ x' = 7 /\\ n' = 1
Again == n = 1 /\\ x' = 7 /\\ n' = 2
Next == Set \\/ Again
Inv == x # 7 \\/ n # 2"""
    page = show("check", write_spec(body, "INIT Init NEXT Next INVARIANT Inv"))
    said = "set at step 2 by Again, to the value that it had"
    expect(page.locator(".causes")).to_contain_text(f"x = 7, {said}")
    open_tab(page, "Values")
    cell(page, "x", 2).click()
    assert marked(page)["var x"] == [2]


RING = (
    "VARIABLE x\nInit == x = 0\nOn == x = 0 /\\ x' = 1\nOff == x = 1 /\\ x' = 0\nNext == On \\/ Off"
)


def test_the_step_that_closes_a_loop_can_be_inspected(show, write_spec):
    body = f"{RING}\nSpec == Init /\\ [][Next]_x /\\ WF_x(Next)\nRests == <>[](x = 0)"
    page = show("check", write_spec(body, "SPECIFICATION Spec PROPERTY Rests"))
    open_tab(page, "Values")
    for go in (lambda: page.click(".corner"), lambda: page.keyboard.press("ArrowRight")):
        page.keyboard.press("End")
        go()
        assert "Step 2, back to step 0" in page.text_content("#details")
        assert page.inner_text("#details .changes").split() == ["x", "=", "0", "(was", "1)"]
        assert "Off == " in page.inner_text(".source")


def test_stuttering_is_not_worded_as_a_step(show, write_spec):
    body = f"{RING}\nSpec == Init /\\ [][Next]_x\nMoves == <>(x = 1)"
    page = show("check", write_spec(body, "SPECIFICATION Spec PROPERTY Moves"))
    open_tab(page, "Values")
    for part in (".corner", "#details"):
        assert "nothing more happens" in page.inner_text(part)
    assert "repeats" not in page.inner_text("#main")


def test_each_element_of_a_set_that_the_failure_reads_is_named(show, write_spec):
    spec = write_spec(
        "VARIABLE inside\nInit == inside = {}\n"
        "Next == \\E p \\in {1, 2} : inside' = inside \\cup {p}\n"
        "Alone == \\A p, q \\in inside : p = q",
        "INIT Init NEXT Next INVARIANT Alone",
    )
    page = show("check", spec, "--engine", "interpreted")
    assert page.locator(".failure .write").all_inner_texts() == ["inside ∋ 1", "inside ∋ 2"]
    expect(page.locator(".causes")).to_contain_text("inside ∋ 1, set at step 1")


def test_a_step_of_a_log_shows_its_line(show, write_spec, tmp_path):
    spec = write_spec(
        "EXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == x' = x + 1\nSmall == x < 2",
        "INIT Init NEXT Next INVARIANT Small",
    )
    (log := tmp_path / "run.ndjson").write_text('{"state": {"x": 1}}\n{"state": {"x": 2}}\n')
    page = show("validate", spec, log, "--inv", "Small")
    expect(page.locator("#details")).to_contain_text("In the log: line 2")
    expect(page.locator(".event[data-step='1']")).to_contain_text("line 1")
