"""The options `--messages`, `--from`, `--to` and `--label` as TLA+ expressions over a spec.

Each becomes a definition in a module that extends the spec. The message and its channel's keys
are two more variables of that module, which the expression sees as `m` and `keys`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from riata.core.diagnostics import RiataError, Source, Span
from riata.core.values import Value
from riata.explaining.messages.choices import Selector, bad_choice
from riata.frontend.elaborate.model import build_model
from riata.frontend.elaborate.modules import Modules
from riata.frontend.elaborate.settings import find_config, replace_choices
from riata.frontend.elaborate.symbols import Module
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import Host

_MODULE, _VALUE, _MESSAGE, _KEYS = "Riata_Option", "Riata_Value", "riata_message", "riata_keys"


class _Extended(Modules):
    def extend(self, source: Source) -> Module:
        return self._load(_MODULE, source, 0)


def expression(
    option: str, text: str, spec: Path, config: Path | None, lib: Sequence[Path]
) -> Selector:
    modules = _Extended(spec, lib)
    with modules.explaining_failures():
        root = modules.root()
        given = {} if option == "--messages" else {"m": _MESSAGE, "keys": _KEYS}
        lets = "".join(f"LET {n} == {v} IN " for n, v in given.items() if n not in root.exports)
        head = (
            f"---- MODULE {_MODULE} ----\nEXTENDS {root.name}\n"
            f"VARIABLES {_MESSAGE}, {_KEYS}\n{_VALUE} == {lets}(\n"
        )
        source = Source(option, f"{head}{text}\n)\n====\n")
        settings = find_config(root, spec, config, optional=False)
        replace_choices(settings, None, None, [_VALUE], ())
        with _pointing_at(source, len(head), text):
            model = build_model(modules, modules.extend(source), settings)
    evaluator = Evaluator(model, Host(print=lambda _: None))

    def value(state: Mapping[str, Value], message: Value, keys: tuple[Value, ...]) -> Value:
        known = {**state, _MESSAGE: message, _KEYS: keys}
        if missing := [each.name for each in model.variables if each.name not in known]:
            raise bad_choice(f"the trace lacks the variable `{missing[0]}` of {root.name}")
        with _pointing_at(source, len(head), text):
            values = tuple(known[each.name] for each in model.variables)
            return evaluator.value(model.invariants[0].expr, values)

    return Selector(option, text, value)


@contextmanager
def _pointing_at(module: Source, start: int, text: str) -> Iterator[None]:
    """Make an error show the option's own text, and not the module around it."""
    try:
        yield
    except RiataError as error:
        if error.diagnostic.code == "level" and _VALUE in error.diagnostic.message:
            help = "it is evaluated in one state, so it can have no primes or temporal operators"
            raise bad_choice(f"{module.path} {text} is not a state expression", help) from None
        span = error.diagnostic.span
        if span is None or span.source is not module:
            raise
        ends = (min(max(end - start, 0), len(text)) for end in (span.start, span.end))
        shown = Span(Source(module.path, text), *ends)
        raise RiataError(replace(error.diagnostic, span=shown)) from None
