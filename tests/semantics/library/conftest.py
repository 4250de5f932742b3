"""Evaluate one expression over built-in modules, in an empty current folder."""

import pytest

from riata.core.stack import DeepCall
from riata.frontend import elaborate
from riata.semantics.evaluate import EvaluationError, Evaluator
from riata.semantics.library import Host


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def evaluate(write_spec):
    def evaluate(modules, expression, host=None):
        spec = write_spec(f"EXTENDS Integers, {modules}\nASSUME {expression}", config="")

        def work():
            model = elaborate.load(spec)
            return Evaluator(model, host or Host()).value(model.assumptions[0].expr)

        return DeepCall(work).result()

    return evaluate


@pytest.fixture
def failure(evaluate):
    """The diagnostic of an expression that has no value. It must point into the user's module."""

    def failure(modules, expression, host=None):
        with pytest.raises(EvaluationError) as raised:
            evaluate(modules, expression, host)
        assert raised.value.diagnostic.span.text in expression
        return raised.value.diagnostic

    return failure
