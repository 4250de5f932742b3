"""Check or add the labels that PlusCal requires, and divide each body into steps at them."""

from __future__ import annotations

from itertools import count

from riata.frontend.pluscal.options import Options
from riata.frontend.pluscal.tokens import Token, fault
from riata.frontend.pluscal.tree import DONE, Algorithm, Block, Routine, Statement, Step

_AFTER = {
    "call": "it follows a `call`",
    "return": "it follows a `return`",
    "goto": "it follows a `goto`",
}


def settle_labels(algorithm: Algorithm, options: Options) -> None:
    labeller = _Labeller(algorithm, options)
    for routine in (*algorithm.processes, *algorithm.procedures, *filter(None, [algorithm.main])):
        labeller.routine = routine
        labeller.visit(routine.body, frozenset(), "it is the first of its body")
        _divide(routine.body)
    loops = [_endless_loop(thread) for thread in algorithm.threads]
    is_old = options.version < 1.5
    algorithm.can_end = (
        not any(loops) or DONE in algorithm.jumps or (is_old and bool(algorithm.main))
    )
    algorithm.has_pc = (
        bool(is_old or algorithm.procedures or algorithm.jumps)
        or any(thread.marked for thread in algorithm.threads)
        or any(loop is None or loop.has_labels for loop in loops)
    )


def _endless_loop(thread: Routine) -> Statement | None:
    """The `while TRUE` that is all of a body."""
    match thread.body.steps:
        case [Step(statements=[Statement(kind="while", exprs=[[Token(text="TRUE")]]) as loop])]:
            return loop
    return None


def _divide(block: Block) -> None:
    statements, block.statements = block.statements, []
    for statement in statements:
        for inner in statement.blocks:
            _divide(inner)
        if statement.label:
            block.steps.append(Step(statement.label, []))
        (block.steps[-1].statements if block.steps else block.statements).append(statement)


class _Labeller:
    def __init__(self, algorithm: Algorithm, options: Options) -> None:
        self.routine = algorithm.threads[0]
        self._may_add = options.adds_labels or bool(algorithm.main and not algorithm.labels)
        names = (f"{options.label_root}{number}" for number in count(1))
        self._fresh = (name for name in names if name not in algorithm.labels)
        self._of_procedures = frozenset(
            each.name.text for p in algorithm.procedures for each in (*p.params, *p.variables)
        )
        self._enclosing: Statement | None = None  # A `with`, which no step can end inside.

    def visit(
        self, block: Block, before: frozenset[str], reason: str = ""
    ) -> tuple[frozenset[str], bool]:
        """What the step has assigned at the end, and whether control may go elsewhere on the way.

        `reason` says why the first statement needs a label, if it does.
        """
        assigned, is_broken = before, False
        for statement in block.statements:
            if statement.kind == "while":
                reason = "it is a `while`"
            if reason or statement.label:
                self._require(statement, reason)
                assigned = frozenset()
            own, leaves = self._effect(statement, assigned)
            if statement.kind in ("if", "either"):
                assigned = own
            else:
                # The reference translator also counts what was assigned before a block's labels.
                is_cautious = statement.kind == "with" and self._may_add and not self._enclosing
                if again := own & (assigned | before if is_cautious else assigned):
                    self._require(statement, f"`{min(again)}` is assigned earlier in this step")
                    assigned = frozenset()
                assigned |= own
            is_broken |= statement.label is not None
            reason = ""
            if leaves:
                inside = "contains a label, a `call`, a `return` or a `goto`"
                reason = _AFTER.get(statement.kind, f"the `{statement.kind}` before it {inside}")
        return assigned, is_broken or bool(reason)

    def _effect(self, statement: Statement, before: frozenset[str]) -> tuple[frozenset[str], bool]:
        """What a statement assigns, and whether the next one needs a label on its account."""
        match statement.kind:
            case "if" | "either":
                sets, broken = zip(*[self.visit(b, before) for b in statement.blocks], strict=True)
                return frozenset().union(*sets), any(broken)
            case "while":
                self.visit(statement.blocks[0], frozenset())
            case "with":
                outer, self._enclosing = self._enclosing, self._enclosing or statement
                effect = self.visit(statement.blocks[0], frozenset())
                self._enclosing = outer
                return effect
            case "call" | "return":
                returns = (statement.then or statement).kind == "return"
                resets = returns or statement.target.text == self.routine.name.text
                return frozenset({"stack", *(self._of_procedures if resets else ())}), True
        return frozenset(each.variable.text for each in statement.updates), statement.kind == "goto"

    def _require(self, statement: Statement, reason: str) -> None:
        span = statement.span
        if self._enclosing:
            help = (
                "a `with` runs within one step; keep its choice in a variable, and end it earlier"
            )
            if statement.label:
                raise fault("a `with` statement cannot contain a label", statement.label, help)
            message = f"this statement needs a label because {reason}, but it is inside a `with`"
            raise fault(message, span, help)
        if statement.label:
            return
        if not self._may_add:
            help = "write one before it, as in  Name: ..."
            if "assigned" in reason:
                help += " , or join the assignments with  ||"
            if statement.expanded_at:
                help = f"it is in the macro that is called on line {statement.expanded_at.line}; "
                help += "label that call, or move this statement out of the macro"
            raise fault(f"this statement needs a label, because {reason}", span, help)
        at = statement.expanded_at or span
        statement.label = Token(next(self._fresh), 0, 0, at, at, True)
