"""Send a job to another process. The model goes as it is, so no node needs its files."""

from __future__ import annotations

import io
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from typing import Any

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Operator
from riata.engines.common.job import Job, effects_of
from riata.engines.common.options import Options
from riata.semantics.library import OPERATORS

VERSION = metadata.version("riata")


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        """A built-in operator is known by its identity."""
        is_built_in = isinstance(obj, Operator) and OPERATORS.get(obj.name) is obj
        return (_built_in, (obj.name,)) if is_built_in else NotImplemented


def _built_in(name: str) -> Operator:
    return OPERATORS[name]


def shipped(job: Job, more: object = None) -> bytes:
    file = io.BytesIO()
    options = replace(job.options, on_progress=None, on_print=Options.on_print, dump=None)
    # The environment may hold secrets, so it is sent only to a spec that reads it.
    environment = dict(job.host.environment) if "IOEnv" in effects_of(job.model) else {}
    _Pickler(file).dump((job.model, options, job.host.registers, environment, os.getcwd(), more))
    return file.getvalue()


def received(version: str, orders: bytes, print: Callable[[str], None]) -> tuple[Job, Any]:
    """`version` is the sender's. Call this on a large stack."""
    if version != VERSION:
        message = f"a node of the cluster has Riata {VERSION}, and not {version}"
        raise RiataError(Diagnostic("cluster", message, stage=Stage.INTERNAL))
    model, options, registers, environment, folder, more = pickle.loads(orders)
    with suppress(OSError):  # On another machine there may be no such folder.
        os.chdir(folder)
    job = Job(model, options, print)
    job.host.registers, job.host.environment = registers, environment
    return job, more
