"""An inferred invariant, as TLA+ that can be pasted into the spec, and what its proof is for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from riata.core.inferences import Conjunct, Inference
from riata.core.results import Result, Verdict
from riata.core.text import clipped, count
from riata.views.screen import Screen, Style


def definition_lines(inference: Inference, screen: Screen) -> list[str]:
    """No line is wrapped or cut, so that all of them can be copied."""
    lines = [screen.printable(line) for line in inference.definitions.splitlines()]
    parts = len(inference.conjuncts)
    width = max(map(len, lines[-parts:]))
    notes = [_note(each) for each in inference.conjuncts]
    lines[-parts:] = [
        line.ljust(width) + screen.paint(f"  \\* {note}", Style.FAINT) if note else line
        for line, note in zip(lines[-parts:], notes, strict=True)
    ]
    return [*lines, ""]


def _note(conjunct: Conjunct) -> str:
    if not conjunct.is_proved:
        return "not proved"
    return f"needs {', '.join(conjunct.needs)}" if conjunct.needs else ""


def verdict_lines(result: Result, inference: Inference, screen: Screen) -> list[str]:
    lemmas = count(len(inference.lemmas), "lemma")
    if result.verdict is not Verdict.OK:
        open_ = [each.name for each in inference.conjuncts if not each.is_proved]
        said = f"No inductive invariant was found. {_proved(len(inference.lemmas))}; "
        said += f"{', '.join(open_) or inference.name} {'are' if open_[1:] else 'is'} not."
        advice = (
            "If the first state of the counterexample to induction is unreachable, say why with "
            "--lemma, or name what matters with --predicate."
        )
        lines = screen.wrapped(said, Style.CAUTION, further="")
        return lines + screen.wrapped(advice, further="") * bool(result.trace)
    goals = [each.name for each in inference.conjuncts if not each.is_lemma]
    goals = goals[1:] or goals
    said = f"{inference.name} is inductive, with {lemmas}. So {', '.join(goals)} "
    said += f"{'hold' if goals[1:] else 'holds'} in every reachable state."
    lines = screen.wrapped(said, Style.GOOD, further="")
    if inference.constants:
        lines += screen.wrapped(f"The proof is for {_values(inference.constants)}.")
        lines += _larger(inference, screen)
    return lines


def _proved(lemmas: int) -> str:
    return f"{count(lemmas, 'lemma')} {'is' if lemmas == 1 else 'are'} proved"


def _larger(inference: Inference, screen: Screen) -> list[str]:
    values = _values(inference.larger)
    if inference.holds_larger:
        return screen.wrapped(f"It also holds one size up, for {values}.")
    said = "It was not tried one size up, since no constant could be made larger."
    if inference.holds_larger is False:
        said = f"It does not hold one size up, for {values}. "
        said += "Running again with those values (--const) may find lemmas that are more general."
    elif inference.larger:
        said = f"It was not decided one size up, for {values}."
    return screen.wrapped(said, Style.CAUTION)


def _values(constants: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {clipped(text, 60)}" for name, text in constants.items())


def inference_document(result: Result, inference: Inference) -> dict[str, Any]:
    """The keys that `infer --json` adds."""
    conjuncts = [
        {
            "name": each.name,
            "text": each.text,
            "lemma": each.is_lemma,
            "proved": each.is_proved,
            "needs": list(each.needs),
        }
        for each in inference.conjuncts
    ]
    found: dict[str, Any] = (
        {"invariant": inference.invariant} if result.verdict is Verdict.OK else {}
    )
    found |= {"definitions": inference.definitions, "conjuncts": conjuncts}
    found["sizes"] = dict(inference.constants)
    if inference.larger:
        found["larger"] = {"sizes": dict(inference.larger), "holds": inference.holds_larger}
    return found
