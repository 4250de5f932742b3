"""Evaluate many formulas on both explicit engines, with one build."""

from riata.core.stack import DeepCall
from riata.engines.common.job import Group, Job
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options
from riata.engines.compiled.build import Builder
from riata.engines.compiled.engine import CompiledSearch
from riata.frontend import elaborate
from riata.semantics.evaluate import EvaluationError

EXTENDS = "EXTENDS Integers, Sequences, FiniteSets, FiniteSetsExt, Randomization, TLC, TLCExt\n"


def outcomes(write_spec, lines, model_values=(), definitions="", compiled=True):
    """The truth of each line, or the code of its error. `i` is 1, but not known to be constant."""
    formulas = [line.strip() for line in lines.strip().splitlines()]
    module = EXTENDS + "".join(f"CONSTANT {name}\n" for name in model_values) + definitions
    module += "".join(f"ASSUME \\A i \\in {{1}} : {formula}\n" for formula in formulas)
    spec = write_spec(module, "".join(f"CONSTANT {name} = {name}\n" for name in model_values))
    return dict(zip(formulas, DeepCall(lambda: _evaluate(spec, compiled)).result(), strict=True))


def _evaluate(spec, compiled):
    options = Options(workers=1)
    job = Job(elaborate.load(spec), options, lambda line: None)
    job.prepare()
    formulas, found = job.groups[Group.ASSUMPTION], []
    for formula in formulas:
        try:
            found.append(job.evaluator.holds(formula.expr))
        except EvaluationError as error:
            found.append(error.diagnostic.code)
    if compiled:
        search = CompiledSearch(job, Builder(), Limits(options))
        try:
            for formula, outcome in zip(formulas, found, strict=True):
                expected = outcome if isinstance(outcome, bool) else None
                assert search.assumption_holds(formula) == expected, formula.expr.span.text
        finally:
            search.close()
    return found
