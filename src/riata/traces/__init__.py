"""The `Trace` type and its file formats. `riata.traces.reading` is the door to the readers."""

from riata.traces.finding import Claim, Finding, Format
from riata.traces.trace import Action, Step, Trace

__all__ = ["Action", "Claim", "Finding", "Format", "Step", "Trace"]
