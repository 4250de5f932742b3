"""Checks a small spec and explains its failure."""

import pytest

from riata.core.stack import DeepCall
from riata.engines.common.options import Options
from riata.engines.explicit.run import run
from riata.explaining.tla import explain_failure
from riata.frontend import elaborate

EXTENDS = "EXTENDS Integers, Sequences, FiniteSets, TLC, Json\n"


@pytest.fixture
def load(write_spec):
    def model(body, config):
        return DeepCall(lambda: elaborate.load(write_spec(EXTENDS + body, config))).result()

    return model


@pytest.fixture
def explain(load):
    def explained(body, config):
        model = load(body, config)
        result = run(model, Options(engine="interpreted", seed=0))
        assert result.verdict not in ("ok", "error", "unknown"), result.error
        return DeepCall(lambda: explain_failure(model, result)).result()

    return explained
