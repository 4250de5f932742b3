"""Riata checks TLA+ specifications.

The names in `__all__` are the public API; every submodule is private. They are loaded on first
use, so that importing the package costs nothing.
"""

# The command imports this module before it can catch Ctrl-C, so not even `typing` is loaded.
TYPE_CHECKING = False

__version__ = "0.1.0"

__all__ = [
    "Action",
    "Batch",
    "Cause",
    "Checked",
    "Conjunct",
    "Counterexample",
    "Diagnostic",
    "Entry",
    "Explanation",
    "Explorer",
    "Extent",
    "Induction",
    "Inference",
    "ModelValue",
    "Progress",
    "Result",
    "RiataError",
    "Sample",
    "Simulation",
    "Span",
    "Step",
    "Stop",
    "Story",
    "Suspect",
    "Trace",
    "Types",
    "Verdict",
    "check",
    "check_action",
    "check_folder",
    "evaluate",
    "explain",
    "infer",
    "parse",
    "show",
    "simulate",
    "sweep",
    "typecheck",
]

if TYPE_CHECKING:
    from riata.api.batches import Batch, Checked, check_folder, sweep
    from riata.api.checking import check
    from riata.api.evaluating import evaluate
    from riata.api.explaining import explain
    from riata.api.exploring import Explorer
    from riata.api.inferring import infer
    from riata.api.parsing import parse
    from riata.api.simulating import simulate
    from riata.api.solving import check_action
    from riata.api.typechecking import Types, typecheck
    from riata.core.diagnostics import Diagnostic, RiataError, Span
    from riata.core.explanations import Cause, Explanation
    from riata.core.extent import Entry, Extent
    from riata.core.inferences import Conjunct, Inference
    from riata.core.results import (
        Counterexample,
        Induction,
        Progress,
        Result,
        Simulation,
        Stop,
        Verdict,
    )
    from riata.core.samples import Sample
    from riata.core.stories import Story, Suspect
    from riata.core.trace import Action, Step, Trace
    from riata.core.values import ModelValue, show
else:
    _HOMES = {
        "riata.api.batches": ("Batch", "Checked", "check_folder", "sweep"),
        "riata.api.checking": ("check",),
        "riata.api.evaluating": ("evaluate",),
        "riata.api.explaining": ("explain",),
        "riata.api.exploring": ("Explorer",),
        "riata.api.inferring": ("infer",),
        "riata.api.parsing": ("parse",),
        "riata.api.simulating": ("simulate",),
        "riata.api.solving": ("check_action",),
        "riata.api.typechecking": ("Types", "typecheck"),
        "riata.core.diagnostics": ("Diagnostic", "RiataError", "Span"),
        "riata.core.explanations": ("Cause", "Explanation"),
        "riata.core.extent": ("Entry", "Extent"),
        "riata.core.inferences": ("Conjunct", "Inference"),
        "riata.core.results": (
            "Counterexample",
            "Induction",
            "Progress",
            "Result",
            "Simulation",
            "Stop",
            "Verdict",
        ),
        "riata.core.samples": ("Sample",),
        "riata.core.stories": ("Story", "Suspect"),
        "riata.core.trace": ("Action", "Step", "Trace"),
        "riata.core.values": ("ModelValue", "show"),
    }

    def __getattr__(name):
        from importlib import import_module

        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(home), name)
        raise AttributeError(f"module 'riata' has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
