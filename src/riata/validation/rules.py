"""A model, and how the events of a run are to be matched with its steps."""

from __future__ import annotations

from dataclasses import dataclass, replace

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Call, Model, Op, reachable
from riata.engines.common.planning import plan
from riata.frontend.syntax.spelling import did_you_mean
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import Host
from riata.validation.routes import Routes

MAX_HIDDEN = 10
MAX_STATES = 100_000
_RANDOM = ("RandomElement", "RandomSubset", "RandomSetOfSubsets")


@dataclass(frozen=True)
class Rules:
    model: Model
    hidden: tuple[str, ...] = ()
    """The actions that may take steps without an event."""
    stuttering: tuple[str, ...] = ()
    """The names of events that change no variable."""
    null: str | None = None
    max_hidden: int = MAX_HIDDEN
    max_states: int = MAX_STATES

    def may_stutter(self, action: str | None, arguments: int) -> bool:
        return action in self.stuttering or not (action or arguments)

    @property
    def init_names(self) -> tuple[str, ...]:
        """What an event that gives the initial state may be called. The spec's own name is last."""
        init = self.model.init
        return ("Init", init.definition.name) if isinstance(init, Call) else ("Init",)


def random_choice_in(model: Model) -> Op | None:
    used = (e for e in reachable(*filter(None, (model.init, model.next))) if isinstance(e, Op))
    return next((each for each in used if each.operator.name in _RANDOM), None)


def checked(rules: Rules) -> Rules:
    """Raise a `RiataError` if no run can be judged by them, and add the model's warnings."""
    model = rules.model
    if not (model.init and model.next):
        advice = "give SPECIFICATION, or INIT and NEXT, in the cfg"
        raise _refusal(f"the model of {model.name} has no behaviour", advice)
    evaluator = Evaluator(model, Host(replaying=True))
    actions = Routes(evaluator.action_tree).actions
    for name in rules.hidden:
        if name not in actions:
            advice = did_you_mean(name, actions) or f"its actions are {', '.join(actions)}"
            raise _refusal(f"`{name}` is declared hidden, but is no action of {model.name}", advice)
    for name in rules.stuttering:
        if name in actions:
            message = f"`{name}` is declared stuttering, but is an action of {model.name}"
            raise _refusal(message, "only an event that the spec knows nothing of needs that")
    planned = plan(model, evaluator)  # The log is the check, even if an invariant says nothing.
    warnings = (*model.warnings, *planned.warnings, *filter(None, [planned.vacuous]))
    return replace(rules, model=replace(model, warnings=warnings))


def _refusal(message: str, advice: str) -> RiataError:
    return RiataError(Diagnostic("bad-action", message, help=advice, stage=Stage.CONFIGURATION))
