"""Real specs, unchanged."""

import json

from riata.api.typechecking import typecheck
from riata.core.diagnostics import RiataError, Stage
from riata.core.stack import DeepCall
from riata.frontend.elaborate.flat import flatten
from riata.frontend.types import MALFORMED, infer

REJECTED = {
    "acp/ACP_NB_TLC": "type-mismatch",
    "acp/ACP_NB_WRONG_TLC": "type-mismatch",
    "CheckpointCoordination/MCCheckpointCoordinationFailure": "type-mismatch",
    "ewd998/EWD998ChanID": "type-mismatch",
    "nbacc_ray97/nbacc_ray97": "type-mismatch",
    "SDP_Verification/SDP_Attack_New_Solution_Spec/MC": "bad-annotation",
    "SDP_Verification/SDP_Attack_Spec/MC": "bad-annotation",
}
"""docs/types.md gives the reasons."""


def test_the_models_suite(suites):
    models = json.loads((suites / "examples/models.json").read_text(encoding="utf-8"))
    rejected = {}
    for model in models:
        folder = suites / "examples" / model["dir"]
        if error := typecheck(folder / model["spec"], config=folder / model["config"]).result.error:
            rejected[model["id"]] = error.code
    assert rejected == REJECTED
    assert len(rejected) <= 0.2 * len(models)


def apalaches_exit(spec):
    try:
        infer(flatten(spec), strict=True)
    except RiataError as error:
        fault = error.diagnostic
        return 120 if fault.stage is Stage.TYPES and fault.code not in MALFORMED else 255
    return 0


def test_apalaches_cases(suites):
    expected = {}
    for case in json.loads((suites / "apalache/cases.json").read_text(encoding="utf-8")):
        command, *_, file = case["args"]
        spec, code = suites / "apalache" / case["dir"] / file, case["exit"]
        if command == "typecheck" and not case.get("limitation"):
            expected[spec] = code
        elif command == "check" and code != 255:
            expected[spec] = 120 if code == 120 else 0
    assert DeepCall(lambda: {spec: apalaches_exit(spec) for spec in expected}).result() == expected
