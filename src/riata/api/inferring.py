"""Find an inductive invariant, and prove what was found."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from riata.api import arguments
from riata.api.answers import answer, explained
from riata.api.solving import answered
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.extent import Entry
from riata.core.inferences import Inference
from riata.core.ir import Model, Named
from riata.core.results import Induction, Progress, Result, Stop, Verdict
from riata.core.stack import DeepCall
from riata.core.values import show
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options

if TYPE_CHECKING:
    from riata.engines.inference import Candidate
    from riata.frontend.elaborate import RootScope

_SEARCH = 10.0
"""Seconds for a search of the states, when no invariant was found and no walk has failed."""
_LARGER = 20.0
"""Seconds for the proof one size up."""


def infer(
    spec: str | os.PathLike[str],
    *,
    config: str | os.PathLike[str] | None = None,
    lib: Iterable[str | os.PathLike[str]] = (),
    init: str | None = None,
    next: str | None = None,
    invariants: Iterable[str] | None = None,
    constants: Mapping[str, str | int] | None = None,
    lemmas: Iterable[str] = (),
    predicates: Iterable[str] = (),
    memory: int | None = None,
    timeout: float | None = None,
    seed: int | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_print: Callable[[str], None] | None = None,
) -> Result:
    """Find an inductive invariant that implies the invariants of a model.

    Args:
        spec: The root module's file.
        config: The model's cfg file; by default the one named like `spec`.
        lib: Further folders in which to look for modules.
        init: The initial predicate, in place of the cfg's.
        next: The next-state action, in place of the cfg's.
        invariants: Names or expressions to prove, in place of the cfg's invariants.
        constants: Values in place of the cfg's, as TLA+ text or integers.
        lemmas: Names or expressions to prove as well, and to use in the proof.
        predicates: Formulas from whose parts lemmas may be built. They need not be true.
        memory: A limit in bytes; by default most of what the machine allows.
        timeout: A limit in seconds.
        seed: Decides which states are sampled, and so may change which lemmas are found.
        on_progress: Called several times a second, on the calling thread.
        on_print: Takes each line that the spec prints. By default the lines go to standard error.

    Returns:
        `Verdict.OK` with the invariant in `inference`; or the counterexample, if an invariant is
        false; or `Verdict.UNKNOWN` with the lemmas that were proved, and a counterexample to
        induction.

    Raises:
        ValueError: If an argument is not as described here.
    """
    for argument, name in (("init", init), ("next", next)):
        arguments.require(name is None or arguments.is_name(name), argument, "a name", name)
    spec_path, values = arguments.spec(spec), arguments.constants(constants) or {}
    config_path = None if config is None else arguments.path("config", config)
    hints = arguments.names("predicates", predicates) or ()
    choices: dict[str, Any] = {
        "lib": arguments.folders(lib),
        "init": init,
        "next": next,
        "invariants": arguments.names("invariants", invariants),
        "added": {"INVARIANT": arguments.names("lemmas", lemmas) or ()},
    }
    options = Options(memory=memory, timeout=timeout, seed=seed, on_progress=on_progress)
    if on_print is not None:
        options = replace(options, on_print=on_print)
    arguments.validate(options)

    def load(changes: Mapping[str, str]) -> RootScope:
        from riata.frontend.elaborate import load_scope

        root, cfg = arguments.model_files(spec_path, config_path)
        given = {**values, **changes}
        return DeepCall(
            lambda: load_scope(root, config=cfg, symbolic=True, constants=given, **choices)
        ).result()

    return answer(lambda: _Inferrer(load, options).result(hints))


def _refuse_unfit(model: Model) -> None:
    problems = [
        (f"no value is given for the constant `{each.name}`", each.span, "missing-constant")
        for each in model.constants
    ] + [
        (
            f"{each.name} is not about single states, so infer cannot prove it",
            each.expr.span,
            "level",
        )
        for each in (*model.action_invariants, *model.trace_invariants)
    ]
    for message, span, code in problems:
        raise RiataError(Diagnostic(code, message, span, stage=Stage.CONFIGURATION))
    if not model.invariants:
        message, advice = "there is no invariant to prove", "list one in the cfg, or give --inv"
        raise RiataError(
            Diagnostic("no-invariant", message, help=advice, stage=Stage.CONFIGURATION)
        )


def _only_invariants(model: Model) -> Model:
    """A proof by induction is for every behaviour, and says nothing about temporal properties."""
    properties = [Entry("property", each.name) for each in model.properties]
    return replace(model, properties=(), left_out=(*model.left_out, *properties))


class _Inferrer:
    def __init__(self, load: Callable[[Mapping[str, str]], RootScope], options: Options) -> None:
        self._load, self._options, self._limits = load, options, Limits(options)

    def _rest(self, most: float | None = None, share: float = 1.0) -> Options:
        """The options, with the time that is left."""
        timeout, spent = self._options.timeout, time.monotonic() - self._limits.started
        left = timeout and max((timeout - spent) * share, 0.01)
        return replace(self._options, timeout=min(filter(None, (left, most)), default=None))

    def result(self, predicates: Iterable[str]) -> Result:
        from riata.engines.inference import find_invariant

        scope = self._load({})
        _refuse_unfit(scope.model)
        hints = DeepCall(
            lambda: [scope.expression(text, origin="--predicate") for text in predicates]
        ).result()
        found = find_invariant(scope, hints, self._options, self._limits)
        if found.conjuncts:
            result = self._judged(scope, found)
        elif found.stopped:
            result = Result(Verdict.UNKNOWN, "symbolic", stopped=found.stopped)
        else:
            result = self._searched(scope.model, self._rest())
            if result.verdict is Verdict.OK:  # Only the evaluator may say that a state is reached.
                message = "the encoding of this spec cannot be sampled, so no lemma was looked for"
                result = Result(Verdict.UNKNOWN, "symbolic", error=Diagnostic("unsampled", message))
        return replace(result, warnings=(*found.warnings, *result.warnings))

    def _searched(self, model: Model, options: Options) -> Result:
        """Look for a behaviour that breaks an invariant, within the cfg's constraints or not."""
        from riata.engines.explicit.run import run
        from riata.engines.symbolic.replaying import BEYOND_EVALUATOR

        free = replace(_only_invariants(model), constraints=(), action_constraints=(), view=None)
        free = replace(free, postconditions=(), possible=(), symmetry=None, check_deadlock=False)
        result = run(free, replace(options, seed=options.seed or 0))
        if result.error and result.error.code in BEYOND_EVALUATOR:
            result = answered(free, self._rest(options.timeout))
        else:
            result = explained(free, result, options.seed or 0, Limits(self._rest()))
        notes = [
            Diagnostic("constraint-unused", message, each.expr.span)
            for each in (*model.constraints, *model.action_constraints)
            if (message := f"{each.name} is left out, since a proof is for every behaviour")
        ]
        return replace(result, warnings=(*result.warnings, *notes))

    def _judged(self, scope: RootScope, found: Candidate) -> Result:
        from riata.engines.inference import sizes
        from riata.engines.inference.phrases import numbered

        name = next(each for each in numbered("IndInv") if each not in scope.names)
        constants = {n: show(value) for n, value in DeepCall(lambda: sizes(scope)).result().items()}
        inference = Inference(name, found.conjuncts, constants)
        proof = answered(_to_prove(scope, inference), self._rest())
        inference = replace(inference, modules=tuple(sorted(scope.borrowed)))
        if proof.verdict is Verdict.OK:
            proved = tuple(replace(each, is_proved=True) for each in found.conjuncts)
            inference = replace(inference, conjuncts=proved)
            return replace(proof, inference=self._one_size_up(scope, inference))
        if not found.is_complete and proof.stopped is not Stop.INTERRUPTED:
            searched = self._searched(scope.model, self._rest(_SEARCH, share=0.7))
            if searched.verdict not in (Verdict.OK, Verdict.UNKNOWN):
                return searched
        if found.is_complete:  # What the proof does not confirm is not shown as proved.
            given = (
                replace(c, is_proved=False, needs=()) for c in found.conjuncts if not c.is_lemma
            )
            inference = replace(inference, conjuncts=tuple(given))
        if proof.verdict is Verdict.ERROR and not proof.trace:
            return proof
        stopped = found.stopped or proof.stopped
        return replace(proof, verdict=Verdict.UNKNOWN, stopped=stopped, inference=inference)

    def _one_size_up(self, scope: RootScope, inference: Inference) -> Inference:
        from riata.engines.inference import larger_sizes
        from riata.engines.symbolic import solve

        for changes in DeepCall(lambda: list(larger_sizes(scope))).result():
            try:
                model = _to_prove(self._load(changes), inference)
            except RiataError:
                continue
            options = replace(self._rest(_LARGER), on_print=lambda line: None)
            result = solve(model, options).result
            if result.verdict is not Verdict.ASSUMPTION:
                holds = result.induction is Induction.PROVED or (False if result.trace else None)
                return replace(inference, larger=changes, holds_larger=holds)
        return inference


def _to_prove(scope: RootScope, inference: Inference) -> Model:
    """The model of `--inductive`, with the invariant read from the text that is shown."""

    def read() -> Model:
        for each in inference.conjuncts:
            if each.text:
                scope.expression(each.text, each.name)
        whole = " /\\ ".join(each.name for each in inference.conjuncts)
        invariant = Named(inference.name, scope.expression(whole, inference.name))
        return replace(_only_invariants(scope.model), inductive=invariant)

    return DeepCall(read).result()
