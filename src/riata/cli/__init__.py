"""The `riata` command."""

import atexit
import gc
import os
import sys

INTERRUPTED = 3
"""The exit code of `unknown`, which is also the verdict of a search ended by Ctrl-C."""


def _skip_teardown(code: int | None) -> None:
    """Freeing every module and object would take a twentieth of a small run."""
    from contextlib import suppress

    if code is not None:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(code)


def main() -> None:
    """Run the command. The imports are inside the guard, since Ctrl-C can come during them."""
    code = None
    atexit.register(lambda: _skip_teardown(code))  # The first to be registered runs last.
    # A run makes many lasting objects and few cycles, so frequent collections only cost time.
    gc.set_threshold(250_000)
    # NumPy's idle threads would spin, and take a core from the search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from riata.cli.group import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    import signal

    if stack := sys.modules.get("riata.core.stack"):
        atexit.unregister(stack.wait_for_calls)  # Without a teardown, there is nothing to fear.
    # All is said. A late Ctrl-C could now only add a traceback to Python's own shutdown.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(code)
