"""The state predicates that a spec defines and its model does not use, such as a `TypeOK`.

They only help to explain a failure, so one that cannot be built is passed over. They are built
apart from the model, on which they leave no mark.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from riata.core import ir
from riata.core.diagnostics import RiataError
from riata.frontend.elaborate.cycles import refuse_cycles
from riata.frontend.elaborate.instantiate import Instantiator
from riata.frontend.elaborate.levels import Levels
from riata.frontend.elaborate.symbols import Defined, Module, origin, signature
from riata.frontend.syntax import Config


def unlisted_predicates(
    model: ir.Model, root: Module, config: Config, levels: Levels, fresh: Callable[[], Instantiator]
) -> Iterator[ir.Named]:
    """In the order of their definitions. Those of a named instance speak of another spec."""
    called = {node.definition.span for node in model.nodes if isinstance(node, ir.Call)}
    instantiator = fresh()
    for name, symbol in root.names.items():
        own = origin(symbol)
        if not isinstance(own, Defined) or own.span.source.builtin or own.span in called:
            continue
        if "!" in name or own.is_statement or signature(symbol):
            continue
        try:
            if levels.of(symbol, own.span) is not ir.Level.STATE:
                continue
            expr = instantiator.formula(symbol, own.span)
            refuse_cycles(root, config.assignments, [expr])
        except RiataError:
            instantiator = fresh()  # The old one may hold a definition that is half built.
            continue
        # The model's states have no room for the variables of further instances.
        parts = ir.reachable(expr) if instantiator.instance_variables else ()
        if not any(isinstance(part, ir.Mapped) for part in parts):
            yield ir.Named(name, expr)
