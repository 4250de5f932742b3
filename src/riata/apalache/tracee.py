"""`tracee`: the values of operators in each state of a trace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from riata.apalache.examples import Context, Example
from riata.apalache.loading import Spec
from riata.apalache.settings import Inline, Settings, SettingsError
from riata.apalache.trace_values import typed
from riata.core.decoding import require_decoded
from riata.core.diagnostics import Source, Span
from riata.core.json_loading import JsonLoader
from riata.core.trace import Step, Trace
from riata.core.values import Value, boolean, function
from riata.formats import reading
from riata.formats.documents import MAX_JSON_DEPTH
from riata.frontend.flat import ir_json
from riata.frontend.flat.terms import Literal, Module, Name, Oper, Term
from riata.frontend.syntax.config import Assignment, Word
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import Host
from riata.semantics.matching import KnownNames

State = Mapping[str, Value]


def evaluate_trace(spec: Spec, settings: Settings, host: Host) -> Example:
    if settings.trace is None or not settings.expressions:
        raise SettingsError("tracee needs --trace and --expressions")
    if isinstance(settings.trace, Inline):
        source = Source("trace", settings.trace.content)
    else:
        source = reading.load(str(settings.trace))
    states = [{spec.spelled(k): v for k, v in each.items()} for each in _states(source)]
    config, whole = spec.config(), Span(source, 0, 0)
    given = [each.value for each in config.assignments if not isinstance(each.value, Word)]
    known = KnownNames((), given)
    constants = {
        each.name: typed(states[0][each.name], spec.type_of(each.name), known)
        for each in spec.flat.constants
        if each.name in states[0]
    }
    config.assignments = [each for each in config.assignments if each.target.name not in constants]
    config.assignments += [Assignment(Word(name), whole, constants[name]) for name in constants]
    model = spec.model(
        settings.expressions,
        replace(config, source=config.source or source, sections=defaultdict(list)),
    )
    known = KnownNames(model.expressions, given)
    types = {each.name: spec.type_of(each.name) for each in model.variables}
    evaluator = Evaluator(model, host)
    steps = []
    for index, state in enumerate(states):
        if missing := [each.name for each in model.variables if each.name not in state]:
            raise SettingsError(f"state {index} of {source.path} has no value for {missing[0]}")
        values = tuple(typed(state[name], type, known) for name, type in types.items())
        steps.append(
            Step({each.name: evaluator.value(each.expr, values) for each in model.exports})
        )
    names = tuple(each.name for each in model.exports)
    context = Context(spec.flat.name, names, {name: spec.type_of(name) for name in names})
    return Example(
        replace(context, original_names=spec.original_names), Trace(names, tuple(steps)), {}
    )


def _states(source: Source) -> list[State]:
    """Of a trace in any format that Riata reads, or in Apalache's IR."""
    if '"ApalacheIR"' in source.text:
        require_decoded(source, 0, len(source.text))
        try:
            return _defined_states(ir_json.read(JsonLoader(MAX_JSON_DEPTH).load(source.text)))
        except (ValueError, ir_json.Malformed) as error:
            raise SettingsError(f"{source.path} is not a trace in Apalache's IR: {error}") from None
    traces = [finding.trace for finding in reading.read(source) if finding.trace]
    if len(traces) != 1:
        raise SettingsError(f"{source.path} must have one trace, not {len(traces)}")
    return [step.state for step in traces[0].steps]


def _defined_states(module: Module) -> list[State]:
    bodies = {each.name: each.body for each in module.declarations}
    constants = _equations(bodies.get("ConstInit") or Literal(True))
    states: list[State] = []
    while body := bodies.get(f"State{len(states)}"):
        states.append(constants | _equations(body))
    if not states:
        raise ValueError("it does not define State0")
    return states


def _equations(term: Term) -> dict[str, Value]:
    match term:
        case Literal(True):
            return {}
        case Oper("AND", parts):
            return {name: value for part in parts for name, value in _equations(part).items()}
        case Oper("EQ", (Name(name), value)):
            return {name: _value(value)}
    raise ValueError("a state must be a conjunction of equations")


def _value(term: Term) -> Value:
    match term:
        case Literal(bool(truth)):
            return boolean(truth)
        case Literal(int() | str() as plain):
            return plain
        case Oper("SET_ENUM", elements):
            return frozenset(map(_value, elements))
        case Oper("TUPLE", items):
            return tuple(map(_value, items))
        case Oper("RECORD", fields):
            values = list(map(_value, fields))
            return function(dict(zip(values[::2], values[1::2], strict=True)))
        case Oper("Variants!Variant", (tag, value)):
            return function({"tag": _value(tag), "value": _value(value)})
        case Oper("Apalache!SetAsFun", (Oper("SET_ENUM", pairs),)):
            entries = [
                each for each in map(_value, pairs) if type(each) is tuple and len(each) == 2
            ]
            if len(entries) == len(pairs):
                return function(dict(entries))
    raise ValueError("a variable must be equal to a value that is written out")
