"""Read a model of the TLA+ Toolbox: the `.launch` file in a spec's `.toolbox` folder."""

from __future__ import annotations

import os
import re
from pathlib import Path
from xml.etree import ElementTree

from riata.core.diagnostics import RiataError, Source, Span, Stage
from riata.core.values import ModelValue
from riata.frontend.syntax import Config, read_source
from riata.frontend.syntax.config import Assignment, Word
from riata.frontend.syntax.snippets import constant, formula, name_or_formula
from riata.frontend.syntax.source import syntax_error

_BEHAVIOURS = {
    "0": {},
    "1": {"SPECIFICATION": "modelBehaviorSpec"},
    "2": {"INIT": "modelBehaviorInit", "NEXT": "modelBehaviorNext"},
}
_FORMULAS = {
    "CONSTRAINT": "modelParameterContraint",  # So spelt by the Toolbox.
    "ACTION_CONSTRAINT": "modelParameterActionConstraint",
    "VIEW": "view",
    "ALIAS": "modelParameterAlias",
    "POSTCONDITION": "modelParameterPostCondition",
}
_CHECKS = {"INVARIANT": "modelCorrectnessInvariants", "PROPERTY": "modelCorrectnessProperties"}
_ASSIGNMENT = re.compile(r"([^;]+);([^;]*);(.*);([01]);([01])", re.DOTALL)
"""The name, its parameters, its value, whether that is made of model values, and if symmetric."""


def spec_of(path: Path) -> Path:
    """The module that a model is of. It lies beside the `.toolbox` folder."""
    launch = _Launch(path)
    name = launch.text("specName")
    if not re.fullmatch(r"\w+", name):
        raise launch.fault("it names no spec")
    folder = path.parent / ".." if path.absolute().parent.suffix == ".toolbox" else path.parent
    return Path(os.path.normpath(folder / f"{name}.tla"))


def read_launch(path: Path) -> Config:
    """What is checked. How the Toolbox would run it, as with how many workers, is left out."""
    launch = _Launch(path)
    config = Config(launch.source)
    kind = launch.text("modelBehaviorSpecType")
    if kind not in _BEHAVIOURS:
        raise launch.fault("it does not say what the behaviour is")
    for keyword, key in (_BEHAVIOURS[kind] | (_FORMULAS if kind != "0" else {})).items():
        if (text := launch.text(key)).strip():
            config.sections[keyword] = [name_or_formula(text, f"{path.name}: {keyword}")]
    for keyword, key in _CHECKS.items() if kind != "0" else ():
        ticked = [entry[1:] for entry in launch.entries(key) if entry.startswith("1")]
        config.sections[keyword] = [name_or_formula(t, f"{path.name}: {keyword}") for t in ticked]
    config.check_deadlock = launch.text("modelCorrectnessCheckDeadlock") != "false"
    _assign(launch, config)
    if (text := launch.text("modelParameterNewDefinitions")).strip():
        config.definitions.append(Source(f"<{path.name}: definitions>", text))
    if (text := launch.text("modelExpressionEval")).strip():
        config.definitions.append(
            Source(f"<{path.name}: expression>", f"ASSUME PrintT(\n{text}\n)")
        )
    return config


def _assign(launch: _Launch, config: Config) -> None:
    at = Span(launch.source, 0, 0)
    names = re.findall(r"\w+", launch.text("modelParameterModelValues"))
    symmetric = []
    for key in ("modelParameterConstants", "modelParameterDefinitions"):
        for entry in launch.entries(key):
            if not (parts := _ASSIGNMENT.fullmatch(entry)):
                raise launch.fault(f"{entry!r} is not an assignment")
            name, params, text, is_model_value, is_symmetric = parts.groups()
            if not text.strip():
                continue  # The Toolbox lists a constant before it is given a value.
            if is_model_value == "1":
                names += re.findall(r"\w+", text) if text.lstrip().startswith("{") else []
                symmetric += [name] * (is_symmetric == "1")
            heading = f"{name}({params.replace(':', ', ')})" if params else name
            config.assignments.append(constant(heading, text, f"{Path(at.file).name}:"))
    config.assignments[:0] = [Assignment(Word(n), at, ModelValue(n)) for n in dict.fromkeys(names)]
    if symmetric and config.sections.keys() & {"SPECIFICATION", "NEXT"}:
        union = " \\cup ".join(f"Permutations({name})" for name in symmetric)
        config.sections["SYMMETRY"] = [formula(union, f"{Path(at.file).name}: SYMMETRY")]


class _Launch:
    def __init__(self, path: Path) -> None:
        self.source = read_source(path, Stage.CONFIGURATION)
        if "<!DOCTYPE" in self.source.text:  # Its entities could grow without bound.
            raise self.fault("it has a DOCTYPE")
        try:
            root = ElementTree.fromstring(self.source.text.lstrip())
        except ElementTree.ParseError as error:
            raise self.fault(str(error)) from None
        self._attributes = {element.get("key"): element for element in root}

    def text(self, key: str) -> str:
        found = self._attributes.get(key)
        return "" if found is None else _value(found)

    def entries(self, key: str) -> list[str]:
        return [_value(entry) for entry in self._attributes.get(key, ())]

    def fault(self, reason: str) -> RiataError:
        message = f"{self.source.path} is not a model of the Toolbox: {reason}"
        return syntax_error("launch-syntax", message, None, stage=Stage.CONFIGURATION)


def _value(element: ElementTree.Element) -> str:
    return element.get("value", "").replace("\r\n", "\n")
