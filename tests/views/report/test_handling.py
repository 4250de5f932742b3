"""The report in a small window, with long values, and under the reader's own settings."""

import json

import pytest
from playwright.sync_api import expect
from views.report.reading import BALLOTS, cell, lasso, names, open_tab


def itf(*states):
    return json.dumps({"vars": list(states[0]), "states": list(states)})


def test_in_a_narrow_window_the_result_of_a_click_is_in_sight(show, page):
    page.set_viewport_size({"width": 420, "height": 700})
    show("check", BALLOTS, "--engine", "interpreted")
    page.locator(".failure .write").first.click()
    expect(page.locator("#details .value")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


def test_the_selected_step_stays_in_sight_when_the_window_is_resized(show):
    page = show(text=lasso("G p", p="1" * 79 + "0"))
    page.fill("#step", "50")
    page.keyboard.press("Enter")
    for width in (500, 1300):
        page.set_viewport_size({"width": width, "height": 700})
        expect(page.locator(".heading.selected b")).to_have_text("50")
        expect(page.locator(".heading.selected")).to_be_in_viewport()


def test_a_value_that_is_cut_can_be_seen_whole(show):
    long, many = "a" * 5000 + "z", [f"item {number}" for number in range(600)]
    page = show(text=itf({"text": "", "list": []}, {"text": long, "list": many}))
    for name, end in (("text", "az"), ("list", "item 599")):
        cell(page, name, 1).click()
        assert end not in page.inner_text(".value")
        page.locator(".value").get_by_text("Show all").click()
        assert end in page.inner_text(".value")
    page.locator(".changes").get_by_text("Show all").click()
    assert long in page.inner_text(".changes")
    page.locator(".changes .more").click()
    assert "item 120" in page.inner_text(".changes")


@pytest.mark.parametrize(
    "text", ['store["primary"]', "store.primary", "store[primary]", 'store["pri']
)
def test_the_filter_finds_a_part_however_it_is_spelt(show, text):
    page = show(text=itf({"store": {"primary": 1, "backup": 2}, "other": 0}))
    page.fill("#filter", text)
    assert names(page) == ["store", "store.primary"]
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_filter_says_when_nothing_matches(show):
    page = show(text=itf({"store": 1}))
    page.fill("#filter", "stroe")
    expect(page.get_by_role("alert")).to_contain_text("No variable, or part of one, has stroe")


def test_each_theme_has_its_own_colours(show):
    page = show(text=lasso("G p", p="10"))
    highlighted = page.locator(".cell.marked").first
    page.click("[popovertarget=options]")
    page.fill("[name=highlight]", "#00ff00")
    page.emulate_media(color_scheme="dark")
    expect(highlighted).to_have_css("background-color", "rgb(92, 74, 0)")
    page.select_option("[name=theme]", "light")
    expect(highlighted).to_have_css("background-color", "rgb(0, 255, 0)")


def test_keys_work_after_a_click_on_the_toolbar(show):
    page = show("check", BALLOTS, "--engine", "interpreted")
    open_tab(page, "Values")
    cell(page, "log", 10).click()
    page.click("#earlier")
    page.keyboard.press("Enter")
    page.keyboard.press(" ")
    assert page.input_value("#step") == "9"
    assert "log[s1]" not in names(page)
