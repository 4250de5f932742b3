"""Inputs for the report, and ways to read what it shows."""

import json
from pathlib import Path

BALLOTS = Path(__file__).with_name("Ballots.tla")


def lasso(formula, loop=0, **columns):
    """NuSMV's output for variables whose values are strings of 0 and 1."""
    lines = [f"-- specification {formula}"]
    length = len(next(iter(columns.values())))
    for number, step in enumerate([*range(length), loop]):
        lines += ["-- Loop starts here"] * (number == loop) + [f"-> State: 1.{number + 1} <-"]
        lines += [f"{k} = {'TRUE' if v[step] == '1' else 'FALSE'}" for k, v in columns.items()]
    return "\n".join(lines) + "\n"


def marked(page):
    """The highlighted positions of each row. A subformula and a variable may share a name."""
    found = {}
    for name, position in page.eval_on_selector_all(
        ".cell.marked",
        "cells => cells.map(c => [(c.matches('.truth') ? '' : 'var ') + c.parentNode.dataset.name,"
        " Number(c.dataset.position)])",
    ):
        found.setdefault(name, []).append(position)
    return found


def cell(page, name, position):
    return page.locator(f".row[data-name={json.dumps(name)}] [data-position='{position}']").first


def names(page):
    return page.eval_on_selector_all(".row[data-name]", "rows => rows.map(r => r.dataset.name)")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
