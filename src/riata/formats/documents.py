"""Read traces that are JSON: ITF, TLC's `-dumpTrace json`, and what `riata check --json` prints."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from riata.core.decoding import require_decoded
from riata.core.diagnostics import JSON_KINDS, RiataError, Source, Span
from riata.core.finding import Claim, Finding, Format
from riata.core.json_loading import JsonLoader, NotJson, TooDeep, TooManyDigits
from riata.core.trace import Action, Step, Trace
from riata.core.values import TRUE, Function, ModelValue, Value, boolean, function
from riata.formats import problems
from riata.formats.tlc_values import ValueReader

_OBJECT = r'(\{)\s*+(?:"[^"\n]*+"\s*+:|(?:"[^"\n]*+"?)?\s*\Z)'
OPENING = re.compile(rf"\s*+{_OBJECT}")
SIGN = re.compile(rf"^[ \t]*+{_OBJECT}", re.MULTILINE)
"""The start of a JSON object on a line of its own."""

MAX_JSON_DEPTH = 3 * problems.MAX_DEPTH + 10
"""One level of an ITF map is three of JSON."""
_INTEGER = re.compile(r"-?[0-9]+")
_CLAIMS = {"deadlock": Claim.DEADLOCK, "liveness": Claim.TEMPORAL, "error": Claim.ERROR}
_IN_LOOP = ("__InLoop", "__loop_InLoop")


def read(source: Source, text: str) -> list[Finding]:
    """The trace of each JSON object in `text`, which has the offsets of `source`."""
    findings, at = [], 0
    try:
        scan = JsonLoader(MAX_JSON_DEPTH).scanner(text)
        # The next object may be on the same line, as `cat *.itf.json` leaves it.
        while opening := OPENING.match(text, at) or SIGN.search(text, at):
            span = Span(source, *opening.span(1))
            document, at = scan(span.start)
            require_decoded(source, span.start, at)
            findings.append(_Document(span).finding(document))
    except TooDeep as error:
        raise problems.too_deep(Span(source, error.at, error.at + 1)) from None
    except TooManyDigits:
        raise problems.too_many_digits(span) from None
    except NotJson as error:
        if re.fullmatch(r'(?:"[^\n]*|[\\\w-]*)\s*', text[error.at :]) and (
            error.at >= len(text.rstrip()) or not text.rstrip().endswith("}")
        ):
            place = problems.line_at(source, error.at)
            raise problems.cut_short("the JSON text ends too soon", place) from None
        place = Span(source, error.at, error.at + 1)
        raise problems.malformed(f"this is not JSON: {error.reason}", place) from None
    return findings


class _Document:
    """Parsed JSON has no offsets, so a message names the state and the variable instead."""

    def __init__(self, span: Span) -> None:
        self._span = span
        self._place = "the trace"
        self._is_itf = True
        self._counter = problems.ValueCounter(span.source)

    def finding(self, document: dict[str, Any]) -> Finding:
        if "states" in document:
            constants = tuple(self._names(document, "params"))
            return Finding(Format.ITF, self._itf(document), constants=constants)
        if "counterexample" in document or {"state", "action"} <= document.keys():
            self._is_itf = False
            dump = self._as(dict, document.get("counterexample", document), "counterexample")
            return Finding(Format.TLC_JSON, self._dump(dump))
        if "result" in document and document.get("trace"):
            claim = _CLAIMS.get(self._as(str, document["result"], "result"))
            name = document.get("property")
            trace = self._itf(self._as(dict, document["trace"], "trace"))
            names = (self._as(str, name, "property"),) if name else ()
            return Finding(Format.ITF, trace, claim, names)
        raise problems.no_trace('this JSON object has no "states" or "counterexample"', self._span)

    def _itf(self, document: dict[str, Any]) -> Trace:
        states = self._as(list, document.get("states"), "states")
        if not states:
            raise problems.no_trace('"states" is empty', self._span)
        declared, parameters = self._names(document, "vars"), self._names(document, "params")
        meta = self._as(dict, document.get("#meta", {}), "#meta")
        closing = self._labelled(meta["loop"]) if type(meta.get("loop")) is dict else None
        loop = document.get("loop")
        if loop is not None:
            self._require(self._value(loop) in range(len(states)), '"loop" is not a step')
            loop = int(loop["#bigint"]) if type(loop) is dict else loop
        steps = [self._itf_step(index, state) for index, state in enumerate(states)]
        if constants := {n: steps[0].state[n] for n in parameters if n in steps[0].state}:
            self._counter.spend(len(constants) * len(steps), self._span.end)
            steps = [replace(step, state={**constants, **step.state}) for step in steps]
        steps[0] = replace(steps[0], action=None)
        if loop is None and (loop := _apalache_loop(steps)) is not None:
            steps.pop()
        return Trace(_variables(declared, steps), tuple(steps), loop, closing)

    def _itf_step(self, index: int, raw: Any) -> Step:
        state = self._state(index, raw)
        self._place = f"the #meta of step {index}"
        meta = self._as(dict, raw.get("#meta", {}), "#meta")
        alias = self._state(index, meta["alias"]) if type(meta.get("alias")) is dict else None
        return Step(state, self._labelled(meta) or _quint_action(state), alias)

    def _labelled(self, meta: dict[str, Any]) -> Action | None:
        if type(meta.get("action")) is not str:
            return None
        return Action(meta["action"], tuple(self._values(meta.get("args", []), "args", 0)))

    def _dump(self, dump: dict[str, Any]) -> Trace:
        numbered = dict(map(self._numbered, self._as(list, dump.get("state"), "state")))
        if not numbered:
            raise problems.no_trace('"state" is empty', self._span)
        indices = {number: index for index, number in enumerate(sorted(numbered))}
        actions: dict[int, Action] = {}
        loop = closing = None
        for edge in self._as(list, dump.get("action", []), "action"):
            self._require(type(edge) is list and len(edge) == 3, "an action is not a triple")
            ends = [indices.get(self._numbered(end)[0], -1) for end in edge[::2]]
            self._require(-1 not in ends, "an action joins a state that is missing")
            if ends[1] > ends[0]:
                actions[ends[1]] = self._dumped_action(edge[1])
            else:
                # TLC gives a stuttering step the name of some ordinary action.
                loop, closing = ends[1], self._dumped_action(edge[1]) if ends[1] < ends[0] else None
        steps = [Step(self._state(i, numbered[n]), actions.get(i)) for n, i in indices.items()]
        return Trace(_variables([], steps), tuple(steps), loop, closing)

    def _numbered(self, pair: Any) -> tuple[int, Any]:
        is_pair = type(pair) is list and len(pair) == 2 and type(pair[0]) is int
        self._require(is_pair, "a state is not a pair of a number and an object")
        return pair[0], pair[1]

    def _dumped_action(self, raw: Any) -> Action:
        name = self._as(str, self._as(dict, raw, "action").get("name"), "name")
        # An empty record is an empty array in a dump.
        context = self._as(dict, raw.get("context") or {}, "context")
        given = [context[name] for name in self._names(raw, "parameters") if name in context]
        return Action(name, tuple(map(self._value, given)))

    def _state(self, index: int, raw: Any) -> dict[str, Value]:
        self._place = f"step {index}"
        self._require(type(raw) is dict, "a state is not an object")
        state = {}
        for name, value in raw.items():
            if name != "#meta":
                self._place = f"{name} at step {index}"
                state[name] = self._value(value)
        return state

    def _value(self, raw: Any, depth: int = 0) -> Value:
        if depth > problems.MAX_DEPTH:
            raise problems.too_deep(self._span)
        if type(raw) is str or type(raw) is int:
            return raw
        if type(raw) is bool:
            return boolean(raw)
        if type(raw) is float and raw.is_integer() and abs(raw) < 2**53:
            return int(raw)  # Some tools write every number so. A larger one may be rounded.
        if type(raw) is list:
            return tuple([self._value(item, depth + 1) for item in raw])
        if type(raw) is not dict:
            self._require(False, f"{json.dumps(raw)} is not a TLA+ value")
        if self._is_itf and len(raw) == 1:
            [(key, content)] = raw.items()
            if key.startswith("#"):
                return self._tagged(key, content, depth + 1)
        return function({self._key(key): self._value(item, depth + 1) for key, item in raw.items()})

    def _key(self, text: str) -> Value:
        """In TLC's dump, a key that is a record, a tuple, a set or a function is its text."""
        if self._is_itf or not text.startswith(("[", "<<", "{", "(")):
            return text
        reader = ValueReader(Source("", text), text, self._counter)
        with suppress(RiataError):
            value = reader.value(0)
            if reader.at == len(text):
                return _without_model_values(value)
        return text

    def _tagged(self, tag: str, content: Any, depth: int) -> Value:
        if tag == "#bigint":
            digits = self._as(str, content, tag)
            self._require(_INTEGER.fullmatch(digits) is not None, '"#bigint" is not an integer')
            if len(digits) > problems.MAX_DIGITS:
                raise problems.too_many_digits(self._span)
            return int(digits)
        if tag == "#tup":
            return tuple(self._values(content, tag, depth))
        if tag == "#set":
            return frozenset(self._values(content, tag, depth))
        if tag == "#map":
            pairs = [self._values(pair, tag, depth) for pair in self._as(list, content, tag)]
            self._require(all(len(pair) == 2 for pair in pairs), '"#map" must list pairs')
            return function({pair[0]: pair[1] for pair in pairs})
        self._require(tag == "#unserializable", f'"{tag}" is not a form of ITF')
        return ModelValue(self._as(str, content, tag))

    def _values(self, raw: Any, key: str, depth: int) -> list[Value]:
        return [self._value(item, depth) for item in self._as(list, raw, key)]

    def _names(self, holder: dict[str, Any], key: str) -> list[str]:
        names: list[str] = self._as(list, holder.get(key) or [], key)
        self._require(all(type(name) is str for name in names), f'"{key}" must list names')
        return names

    def _as(self, kind: type, raw: Any, key: str) -> Any:
        if type(raw) is not kind:
            self._require(False, f'"{key}" must be {JSON_KINDS[kind]}')
        return raw

    def _require(self, condition: bool, complaint: str) -> None:
        if not condition:
            raise problems.malformed(f"in {self._place}, {complaint}", self._span)


def _without_model_values(value: Value) -> Value:
    """The rest of the dump has strings in their place, and a node must be one value throughout."""
    if isinstance(value, Function):
        pairs = value.mapping.items()
        return function({_without_model_values(k): _without_model_values(v) for k, v in pairs})
    if isinstance(value, tuple | frozenset):
        return type(value)(map(_without_model_values, value))
    return value.name if isinstance(value, ModelValue) else value


def _variables(declared: list[str], steps: list[Step]) -> tuple[str, ...]:
    found = dict.fromkeys(name for step in steps for name in step.state)
    return tuple(dict.fromkeys([*(name for name in declared if name in found), *found]))


def _quint_action(state: dict[str, Value]) -> Action | None:
    """The action that `quint run --mbt` records, with the picks that it made as arguments."""
    name, picks = state.get("mbt::actionTaken"), state.get("mbt::nondetPicks")
    if type(name) is not str:
        return None
    options = picks.mapping.values() if type(picks) is Function else ()
    variants = [option.mapping for option in options if type(option) is Function]
    made = [pick["value"] for pick in variants if pick.get("tag") == "Some" and "value" in pick]
    return Action(name, tuple(made))


def _apalache_loop(steps: list[Step]) -> int | None:
    """Apalache raises a flag one state into the loop, and ends on a repeat of the loop's start."""

    def own(step: Step) -> dict[str, Value]:
        return {name: value for name, value in step.state.items() if not name.startswith("__")}

    for index, step in enumerate(steps[1:]):
        if any(step.state.get(flag) is TRUE for flag in _IN_LOOP):
            return index if own(steps[index]) == own(steps[-1]) else None
    return None
