"""Write the state graph of a search that has ended."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from riata.core.atomic import write_atomically
from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.graphs import StateGraph
from riata.core.ir import Model
from riata.core.results import Result, Stop
from riata.core.stack import DeepCall
from riata.engines.common.job import Job
from riata.engines.common.options import Options
from riata.engines.explicit.stepping import state_graph
from riata.formats.dot import encode_graph

MAX_STATES = 200_000
"""The evaluator finds the steps again, to name them, and the graph is held in memory."""


def with_graph(
    model: Model,
    options: Options,
    result: Result,
    path: Path,
    encode: Callable[[StateGraph], str] = encode_graph,
) -> Result:
    """The verdict is kept whatever becomes of the graph. A failure is `graph-unwritten`."""
    size, problem = result.distinct or 0, None
    if size > MAX_STATES:
        problem = f"it has more than {MAX_STATES:,} states"
    elif result.stopped and result.stopped is not Stop.EXIT:
        problem = "the search was cut short"
    elif not size:
        problem = "the search found no state"
    else:
        job = Job(model, options, lambda line: None)
        try:
            text = DeepCall(lambda: encode(state_graph(job, size, result.trace))).result()
            write_atomically(path, text)
        except OSError as error:
            problem = error.strerror
        except (RiataError, KeyboardInterrupt) as error:
            job.evaluator.cancel_token.cancel()
            problem = str(error) or "the run was interrupted"
    if problem is None:
        return result
    help = "make the model smaller, or give --length" if size > MAX_STATES else None
    message = f"the state graph was not written to {str(path)!r}: {problem}"
    return replace(
        result, warnings=(*result.warnings, Diagnostic("graph-unwritten", message, help=help))
    )
