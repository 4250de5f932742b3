"""An inductive invariant that was found, or as much of one as was."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field

from riata.core.dataclass import dataclass


@dataclass(frozen=True)
class Conjunct:
    """The type invariant, an invariant that was to be proved, or a lemma."""

    name: str
    text: str | None
    """Its definition in TLA+, or `None` if the spec has it already."""
    needs: tuple[str, ...] = ()
    """What else must hold before a step for it to hold after, besides the type invariant."""
    is_proved: bool = False
    is_lemma: bool = False


@dataclass(frozen=True)
class Inference:
    name: str
    """A name for the whole that the spec does not use."""
    conjuncts: tuple[Conjunct, ...]
    """The type invariant, then the invariants that were to be proved, then the lemmas."""
    constants: Mapping[str, str] = field(default_factory=dict)
    """The values that the proof is for, as TLA+ text."""
    larger: Mapping[str, str] = field(default_factory=dict)
    """The constants that were changed to try it one size up."""
    holds_larger: bool | None = None
    """Whether it is inductive there too; `None` if that was not tried, or not decided."""
    modules: tuple[str, ...] = ()
    """The built-in modules that it uses, and that the spec does not extend."""

    @property
    def lemmas(self) -> tuple[Conjunct, ...]:
        return tuple(each for each in self.conjuncts if each.is_lemma)

    @property
    def invariant(self) -> str:
        """The whole, as one expression that needs no new definition."""
        typed, *rest = self.conjuncts
        first = " ".join(typed.text.split()).removeprefix("/\\ ") if typed.text else typed.name
        return " /\\ ".join([first, *map(_inline, rest)])

    @property
    def definitions(self) -> str:
        """The whole, as definitions to paste at the end of the spec."""
        texts = {each.name: each.text for each in self.conjuncts if each.text}
        texts[self.name] = "\n".join(f"/\\ {each.name}" for each in self.conjuncts)
        lines = [f"LOCAL INSTANCE {module}" for module in self.modules]
        return "\n".join([*lines, *(_definition(*each) for each in texts.items())]) + "\n"


def _inline(conjunct: Conjunct) -> str:
    if conjunct.text is None:
        return conjunct.name
    has_layout = "\n" in conjunct.text or "\\*" in conjunct.text
    return f"(\n{conjunct.text}\n)" if has_layout else f"({conjunct.text})"


def _definition(name: str, text: str) -> str:
    if "\n" in text:
        return "\n  ".join([f"{name} ==", *text.split("\n")])
    return f"{name} == {text}"
