"""Find a spec's cfg, and let the caller's choices replace parts of it."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from riata.core.diagnostics import Stage
from riata.core.extent import Entry
from riata.core.values import ModelValue
from riata.frontend.elaborate.problems import config_error
from riata.frontend.elaborate.symbols import Module, Parameter
from riata.frontend.inputs import Texts
from riata.frontend.syntax import Config, read_config, read_source
from riata.frontend.syntax.config import Assignment, Word
from riata.frontend.syntax.snippets import constant, name_or_formula, negation

_DEFAULT_VALUE = "defaultInitValue"
_QUINT_ROLES = {
    "INIT": "q_init",
    "NEXT": "q_step",
    "INVARIANT": "q_inv",
    "PROPERTY": "q_temporalProps",
}
"""`quint compile` records its flags as definitions with these names."""
_ROLES = {
    "INVARIANT": "invariant",
    "PROPERTY": "property",
    "VIEW": "view",
    "INIT": "initial predicate",
    "NEXT": "next-state action",
}


def find_config(
    root: Module, spec: Path | Texts, given: Path | Config | None, *, optional: bool
) -> Config:
    """The result is the caller's to change."""
    config = _stated_config(root, spec, given, optional)
    if isinstance(spec, Path):
        _add_pluscal_defaults(config, root)
    return config


def _add_pluscal_defaults(config: Config, root: Module) -> None:
    """Supply the lines that the reference translator would write into the cfg."""
    sections = config.sections
    behaviour = [word.name for key in ("SPECIFICATION", "INIT", "NEXT") for word in sections[key]]
    if not behaviour or (behaviour == ["Spec"] and root.adds_termination):
        for keyword, name in root.default_formulas.items():
            if all(word.name != name for word in sections[keyword]):
                sections[keyword] = [*sections[keyword], Word(name)]
    constant = root.names.get(_DEFAULT_VALUE)
    is_given = any(entry.target.name == _DEFAULT_VALUE for entry in config.assignments)
    if isinstance(constant, Parameter) and not constant.is_variable and not is_given:
        value = ModelValue(_DEFAULT_VALUE)
        config.assignments.append(Assignment(Word(_DEFAULT_VALUE), constant.span, value))


def _stated_config(
    root: Module, spec: Path | Texts, given: Path | Config | None, optional: bool
) -> Config:
    if isinstance(given, Config):
        sections = defaultdict(list, given.sections)
        return replace(given, sections=sections, assignments=list(given.assignments))
    if isinstance(spec, Texts):
        return read_config(read_source(given, Stage.CONFIGURATION)) if given else Config()
    path = given or spec.with_suffix(".cfg")
    if path.suffix == ".launch":
        from riata.frontend.inputs.launch import read_launch

        return read_launch(path)
    if os.path.exists(path):
        return read_config(read_source(path, Stage.CONFIGURATION))
    if given is None and spec.suffix == ".json" and "q_init" in root.names:
        return _from_quint(root)
    if given is None and (optional or not root.parameters):
        return Config()
    others = sorted(str(other) for other in spec.parent.glob("*.cfg"))
    if (
        given is None
        and root.default_formulas
        and not any(spec.stem in Path(o).stem for o in others)
    ):
        return Config()
    help = "write one with a line such as  SPECIFICATION Spec , or give --init and --next"
    if others:
        help = f"choose one with --config: {', '.join(others[:8])}"
    note = f"looked for {path.absolute()}"
    raise config_error("missing-config", f"cannot find the cfg file {path}", None, help, note)


def _from_quint(root: Module) -> Config:
    config = Config()
    for keyword, name in _QUINT_ROLES.items():
        config.sections[keyword] = [Word(name)] if name in root.names else []
    return config


def entries(config: Config) -> list[Entry]:
    """What the cfg lists, of the things that a caller can replace."""
    found = [
        Entry(role, word.name) for key, role in _ROLES.items() for word in config.sections[key]
    ]
    if not (config.sections["INIT"] or config.sections["NEXT"]):  # Either replaces a part of it.
        found += [Entry("specification", word.name) for word in config.sections["SPECIFICATION"]]
    return [*dict.fromkeys(found), *[Entry("deadlock")] * bool(config.check_deadlock)]


def replace_choices(
    config: Config,
    init: str | None,
    next: str | None,
    invariants: Sequence[str] | None,
    properties: Sequence[str] | None,
) -> None:
    """A `SPECIFICATION` stays: `init` or `next` alone replaces only that part of it."""
    sections = config.sections
    if sections["SPECIFICATION"] and (both := sections["INIT"] + sections["NEXT"]):
        message = "a cfg has either SPECIFICATION, or INIT and NEXT"
        raise config_error("conflicting-behaviour", message, both[0].span, "remove one of the two")
    if init:
        sections["INIT"] = [Word(init)]
    if next:
        sections["NEXT"] = [Word(next)]
    if init and next:
        sections["SPECIFICATION"] = []
    if invariants is not None or properties is not None:
        sections["INVARIANT"] = [name_or_formula(text, "--inv") for text in invariants or ()]
        sections["PROPERTY"] = [name_or_formula(text, "--temporal") for text in properties or ()]


def add_overrides(config: Config, root: Module, overrides: Mapping[str, str]) -> None:
    config.assignments = [e for e in config.assignments if e.target.name not in overrides]
    for target, name in overrides.items():
        config.assignments.append(Assignment(Word(target), root.span, Word(name)))


def replace_constants(config: Config, constants: Mapping[str, str]) -> None:
    entries = [constant(name, text, "--const") for name, text in constants.items()]
    names = {entry.target.name for entry in entries}
    kept = [entry for entry in config.assignments if entry.module or entry.target.name not in names]
    config.assignments = kept + entries


def seek(config: Config, goal: str) -> None:
    """Check nothing but that no state satisfies `goal`."""
    config.sections.update(INVARIANT=[negation(goal, "--reach")], PROPERTY=[], POSTCONDITION=[])
    config.sections["_POSSIBLE"] = []
    config.check_deadlock = False


def add_formulas(config: Config, added: Mapping[str, Sequence[str]]) -> None:
    for keyword, texts in added.items():
        words = [name_or_formula(text, keyword.lower()) for text in texts]
        config.sections[keyword] = [*config.sections[keyword], *words]


def use_default_names(config: Config, root: Module) -> None:
    """Without a cfg, the symbolic engine takes the behaviour from `Init` and `Next`."""
    sections = config.sections
    moves = sections["INIT"] or sections["NEXT"] or "Init" in root.names
    moves = moves or any(each.is_variable for each in root.parameters)
    if config.source is None and moves and not sections["SPECIFICATION"]:
        for keyword, name in (("INIT", "Init"), ("NEXT", "Next")):
            sections[keyword] = sections[keyword] or [Word(name)]
