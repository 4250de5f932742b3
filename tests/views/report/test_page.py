"""The report, as a person uses it in a browser."""

import json

from views.report.reading import BALLOTS, cell, lasso, marked, names, open_tab

ATTACK = "</script><img src=x onerror=document.title='hit'><!--<script>"


def test_a_click_highlights_what_explains_the_value(show):
    page = show(text=lasso("G (p -> F q)", 3, other="00000", p="10100", q="01000"))
    causes = {"p": [2], "q": [2, 3, 4], "var p": [2], "var q": [2, 3, 4]}
    assert marked(page) == causes
    assert names(page)[-3:] == ["p", "q", "other"]
    assert page.locator(".heading.loop > b").all_inner_texts() == ["3", "4"]
    cell(page, "F q", 0).click()
    assert marked(page) == {"q": [1], "var q": [1]}
    cell(page, "p -> F q", 4).click()
    assert marked(page) == {"p": [4], "var p": [4]}
    page.keyboard.press("Escape")
    assert marked(page) == causes


def test_each_operator_is_explained(show):
    cases = [
        ("p U q", 0, {"p": [0, 1], "q": [2]}),
        ("p U q", 3, {"p": [4], "q": [3, 4]}),
        ("q V p", 0, {"p": [0, 1, 2], "q": [2]}),
        ("X p", 4, {"p": [3]}),
        ("G p", 1, {"p": [4]}),
        ("F [1, 2] q", 2, {"q": [3, 4]}),
        ("F [1001, 1001] q", 2, {"q": [3]}),
        ("p S q", 3, {"p": [3], "q": [2]}),
        ("Y q", 3, {"q": [2]}),
        ("H p", 2, {"p": [0, 1, 2]}),
    ]
    page = show(text="".join(lasso(formula, 3, p="11110", q="00100") for formula, _, _ in cases))
    for number, (formula, position, expected) in enumerate(cases):
        page.locator("#properties button").nth(number).click()
        cell(page, formula, position).click()
        assert {name: at for name, at in marked(page).items() if name in "pq"} == expected, formula


def test_keys(show):
    page = show(text=lasso("G !p", 1, p="0010") + lasso("F p & TRUE", p="01"))
    presses = [("Home", 0), ("n", 2), ("ArrowLeft", 1), ("End", 3), ("ArrowRight", 1)]
    for key, step in presses:
        page.keyboard.press(key)
        assert page.inner_text(".heading.selected b") == page.input_value("#step") == str(step)
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert marked(page) == {"p": [1], "var p": [1]}
    page.keyboard.press("c")
    assert names(page) == ["G !p", "p", "p"]
    page.keyboard.press("]")
    assert page.inner_text("#properties [aria-current=true] b") == "true"


def test_parts_of_values_fold_and_filter_and_actions_show_their_source(show):
    page = show("check", BALLOTS, "--engine", "interpreted")
    open_tab(page, "Values")
    parts = {name for name in marked(page) if name.startswith("var ")}
    assert parts == {f"var log[{s}][1].{f}" for s in ("s1", "s2") for f in ("term", "value")}
    source = page.inner_text(".source")
    assert "Append(@" in source
    assert "Next" not in source
    for key, value in [("ArrowLeft", "T"), ("End", "F")]:
        page.keyboard.press(key)
        assert page.locator("#formula sub").last.inner_text() == value
    page.click(".row[data-name=log] .label")
    assert "log[s1]" not in names(page)
    assert cell(page, "log", 10).evaluate("c => c.matches('.holds-mark.changed')")
    page.fill("#filter", "votedfor[s3")
    assert names(page)[-2:] == ["votedFor", "votedFor[s3]"]
    assert "role" not in names(page)
    cell(page, "votedFor[s3]", 9).click()
    assert marked(page)["var votedFor[s3]"] == [7]
    assert "set at step 7 by Grant(s3)" in page.inner_text(".panel-details")


def test_markup_in_a_trace_stays_text(show):
    states = [{ATTACK: ATTACK, "r": {ATTACK: "a"}}, {ATTACK: "", "r": {ATTACK: ATTACK}}]
    page = show(text=json.dumps({"vars": [ATTACK, "r"], "states": states}))
    page.click("#unfold")
    page.locator(".row[data-name] .cell").first.click()
    assert ATTACK in names(page)
    assert page.inner_text(".value") == f'"{ATTACK}"'
    assert page.locator("img").count() == 0
    assert page.title() == "trace.txt - Riata"


def test_markup_in_a_spec_stays_text(show, write_spec):
    body = f'VARIABLE x\nInit == x = ""\nNext == x\' = "{ATTACK}"\nInv == x # "{ATTACK}"'
    page = show("check", write_spec(body, "INIT Init NEXT Next INVARIANT Inv"))
    assert "</script><img" in page.inner_text(".panel-story")
    open_tab(page, "Values")
    for part in ("#summary", "#formula", ".causes", ".source"):
        assert "</script><img" in page.inner_text(part)
    assert page.locator("img").count() == 0


def test_a_long_trace_draws_only_what_is_in_sight(show):
    page = show(text=lasso("G F p", 1, p="1" + "0" * 9999, q="01" * 5000))
    page.evaluate("document.getElementById('table').scrollLeft = 1e9")
    cell(page, "p", 9999).wait_for()
    assert 9999 in marked(page)["var p"]
    assert page.locator("body *").count() < 1000


def test_options_apply_and_are_remembered(show):
    page = show(text=lasso("G p", p="10"))
    page.click("[popovertarget=options]")
    page.select_option("[name=theme]", "dark")
    for name, value in [("main-size", "20"), ("highlight", "#00ff00"), ("mark", '"')]:
        page.fill(f"[name={name}]", value)
    page.reload()
    assert page.locator(".cell.marked").first.evaluate(
        "c => [getComputedStyle(c).backgroundColor, getComputedStyle(c).fontSize,"
        " getComputedStyle(c, '::after').content, getComputedStyle(document.body).backgroundColor]"
    ) == ["rgb(0, 255, 0)", "20px", '"\\""', "rgb(20, 23, 28)"]


def test_a_property_without_a_trace(show):
    page = show(text="-- specification G p is true\n")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#formula") == "G p"
    assert page.is_hidden("#main")


def test_a_warning_keeps_its_notes(show, write_spec, tmp_path):
    spec = write_spec("VARIABLE x\nInit == x = 0\nNext == x' = x", "INIT Init NEXT Next")
    (tmp_path / "tlc.out").write_text(
        "Error: Attempted to divide.\nError: The behavior up to this point is:\n"
        "State 1: <Initial predicate>\nx = 0\n\n"
    )
    page = show("explain", tmp_path / "tlc.out", "--spec", spec)
    assert "Attempted to divide." in page.inner_text("body")
