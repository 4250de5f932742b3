"""The compiled engine against the reference evaluator, on seeded random specs.

RIATA_SEEDS=1000:2000 tries other seeds.
"""

from random import Random

import pytest
from engines import generate
from seeding import seeds

import riata
from riata.core.diagnostics import Stage
from riata.core.stack import DeepCall
from riata.engines.common.job import Group, Job
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options
from riata.engines.compiled.build import Builder
from riata.engines.compiled.engine import CompiledSearch
from riata.engines.compiled.native import formulas_of
from riata.frontend import elaborate
from riata.semantics.evaluate import EvaluationError


def compare_assumptions(spec, optimised):
    """How many of the assumptions have a value."""
    model, options = elaborate.load(spec), Options(workers=1)
    expected, printed = [], []
    reference, job = Job(model, options, expected.append), Job(model, options, printed.append)
    job.prepare()
    search = CompiledSearch(job, Builder(), Limits(options))
    if optimised:
        source = search._explorer.program.source
        search._machine.use(formulas_of(Builder().model(source, optimised=True)))
    defined = 0
    try:
        for formula in job.groups[Group.ASSUMPTION]:
            try:
                holds = reference.evaluator.holds(formula.expr)
            except EvaluationError:
                holds = None
            assert (search.assumption_holds(formula), printed) == (holds, expected), (
                formula.expr.span.text
            )
            defined += bool(holds)
            expected.clear()
            printed.clear()
    finally:
        search.close()
    return defined


@pytest.mark.parametrize("seed", seeds(12))
def test_expressions_have_the_same_value_or_none(seed, write_spec):
    spec = write_spec(generate.assumptions(Random(seed), 120), generate.CONSTANTS)
    defined = DeepCall(lambda: compare_assumptions(spec, optimised=seed % 6 == 0)).result()
    assert 40 < defined < 120, "the generator should make both values and errors"


def outcome(result):
    """All of a result that must not depend on the engine or on the number of workers."""
    steps = result.trace and [(step.state, str(step.action)) for step in result.trace.steps]
    error = result.error and (result.error.code, str(result.error.span))
    untaken = [str(span) for span in result.untaken_branches]
    complete = result.verdict == "ok" and (result.generated, result.unused_actions, untaken)
    loop = result.trace and result.trace.loop
    return (
        result.verdict,
        result.property,
        result.distinct,
        result.depth,
        steps,
        loop,
        error,
        complete,
    )


@pytest.mark.parametrize("seed", seeds(60))
def test_systems_give_the_same_result(seed, write_spec):
    spec = write_spec(*generate.system(Random(seed)))
    reference = riata.check(spec, engine="interpreted")
    assert not reference.error or reference.error.stage is Stage.EVALUATION, reference.error
    assert outcome(riata.check(spec, engine="compiled", workers=1 + seed % 3)) == outcome(reference)
