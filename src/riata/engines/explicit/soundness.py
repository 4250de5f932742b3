"""Tell from a model's text that its `VIEW` and `SYMMETRY` can hide nothing.

These tests are sufficient, not necessary. What they cannot vouch for is probed.
"""

from __future__ import annotations

from functools import cache

from riata.core.ir import (
    Binder,
    Binds,
    Call,
    Effect,
    Expr,
    Let,
    Literal,
    Mapped,
    Op,
    Ref,
    Var,
    Variable,
    children,
    reachable,
)
from riata.core.ir.action_tree import Form, Node
from riata.core.ir.assigning import pattern_parts
from riata.engines.common.job import Group, Job, may_read_counter
from riata.engines.common.symmetry import Symmetry, permute
from riata.semantics.evaluate import Evaluator

_NAMES_OR_ORDERS = {"SetToSeq", "ToString", "TLCFP", "TLCModelValue", "SVGElemToString"}
_NAMES_OR_ORDERS |= {"ToJson", "ToJsonArray", "ToJsonObject"}
"""The pure operators that can tell one model value from another by its name or its order."""
_ORDERINGS = ("<", "<=", ">", ">=")
_ONLY_RECORD = {"TLCSet", "PrintT", "CSVWrite", "CSVWriteRecord", "JsonSerialize"}
_READ_FILES = {"CSVRead", "CSVRecords", "Deserialize", "IODeserialize"}
_READ_FILES |= {"JsonDeserialize", "ndJsonDeserialize"}
_NO_PART_OF_A_VERDICT = (Group.TRIGGER, Group.ASSUMPTION)


def depends_on_the_search(job: Job) -> bool:
    """Whether a step or a check may read what earlier steps of the search have left behind.

    A constraint may read anything, since it only rules steps out. So may what is only recorded.
    """
    ignored = (Group.CONSTRAINT, Group.ACTION_CONSTRAINT, *_NO_PART_OF_A_VERDICT)
    pending = [each.expr for each in job.formulas if each.group not in ignored]
    searched = (each.expr for each in job.formulas if each.group is not Group.ASSUMPTION)
    writes = any(job.evaluator.analysis[expr].effect is Effect.WRITES for expr in searched)
    seen = set(pending)
    while pending:
        expr = pending.pop()
        if isinstance(expr, Op):
            name = expr.operator.name
            if name in _ONLY_RECORD:
                continue
            if may_read_counter(expr) or (job.sets_registers and _reads_register(expr)):
                return True
            if "Exec" in name or (writes and name in _READ_FILES):
                return True
        below = {*children(expr), *([expr.definition.body] if isinstance(expr, Call) else [])}
        pending += below - seen
        seen |= below
    return False


def _reads_register(use: Op) -> bool:
    if use.operator.name not in ("TLCGet", "TLCGetOrDefault"):
        return False
    return not (isinstance(key := use.args[0], Literal) and key.value in ("level", "config"))


def view_is_sound(job: Job) -> bool:
    """Whether what the view leaves out is read only to compute more of what it leaves out."""
    if not job.model.view:
        return True
    evaluator = job.evaluator
    hidden = frozenset(job.model.variables) - _shown(job.model.view.expr, evaluator)

    def touches(expr: Expr) -> bool:
        facts = evaluator.analysis[expr]
        return not hidden.isdisjoint(facts.reads | facts.reads_next)

    @cache
    def only_records(node: Node) -> bool:
        expr = node.expr
        if not touches(expr):
            return True
        if node.form is not Form.LEAF:
            parts = {part.expr for part in node.parts}
            others = [] if isinstance(expr, Let) else [e for e in children(expr) if e not in parts]
            return not any(map(touches, others)) and all(map(only_records, node.parts))
        match expr:
            case Op(args=(frame,)) if expr.operator.name == "UNCHANGED":
                return evaluator.analysis[frame].reads <= _shown(frame, evaluator)
            case Op(args=(Op(args=(Var() as target,)) as primed, _)) if expr.operator.name == "=":
                used = {each.operator.name for each in reachable(expr) if isinstance(each, Op)}
                is_hidden = primed.operator.name == "'" and target.variable in hidden
                return is_hidden and "Assert" not in used
        return False

    ignored = (Group.INIT, Group.NEXT, Group.VIEW, *_NO_PART_OF_A_VERDICT)
    checks = [formula.expr for formula in job.formulas if formula.group not in ignored]
    return not any(map(touches, checks)) and only_records(evaluator.action_tree.root)


def _shown(expr: Expr, evaluator: Evaluator) -> frozenset[Variable]:
    """The variables that stand whole in a nest of tuples and records."""
    if isinstance(expr, Var):
        return frozenset([expr.variable])
    parts = (expr.expr,) if isinstance(expr, Mapped) else pattern_parts(expr)
    if isinstance(expr, Call) and not evaluator.analysis.is_recursive(expr.definition):
        parts = (expr.definition.body,)
    return frozenset().union(*[_shown(part, evaluator) for part in parts])


def symmetry_is_sound(job: Job) -> bool:
    """Whether no formula singles out a moved value, or depends on the order of such values."""
    symmetry, evaluator = job.symmetry, job.evaluator
    if not symmetry:
        return True
    pending = [each.expr for each in job.formulas if each.group not in _NO_PART_OF_A_VERDICT]
    seen = set(pending)

    @cache
    def is_written_out(expr: Expr) -> bool:
        if isinstance(expr, Call):
            definition = expr.definition
            plain = not (definition.params or evaluator.analysis.is_recursive(definition))
            return plain and is_written_out(definition.body)
        is_set = isinstance(expr, Op) and expr.operator.name == "{,}"
        return isinstance(expr, Literal) or (is_set and all(map(is_written_out, children(expr))))

    while pending:
        expr = pending.pop()
        if is_written_out(expr):
            if not _is_fixed(expr, symmetry, evaluator):
                return False
            continue
        if _may_tell_apart(expr):
            return False
        below = {*children(expr), *([expr.definition.body] if isinstance(expr, Call) else [])}
        pending += below - seen
        seen |= below
    return True


def _is_fixed(expr: Expr, symmetry: Symmetry, evaluator: Evaluator) -> bool:
    value = evaluator.value(expr)
    return all(permute(value, generator) == value for generator in symmetry.generators)


def _may_tell_apart(expr: Expr) -> bool:
    if isinstance(expr, Op):
        return expr.operator.name in _NAMES_OR_ORDERS or expr.operator.effect > Effect.PRINTS
    return isinstance(expr, Binder) and expr.kind is Binds.CHOOSE and not _chooses_a_number(expr)


def _chooses_a_number(choice: Binder) -> bool:
    """As in `CHOOSE x \\in S : \\A y \\in S : x >= y`, where the choice is compared by size."""
    body = choice.body
    while isinstance(body, Binder):
        body = body.body
    if not (isinstance(body, Op) and body.operator.name in _ORDERINGS):
        return False
    return any(isinstance(arg, Ref) and arg.local is choice.bounds[0].local for arg in body.args)
