"""Step facts: what let each step of a trace happen, what it wrote, and what it took from where.

    behaviour = Behaviour(model, trace)
    for facts in step_facts(behaviour).values(): ...

`derivation` finds the way through the next-state action, `writes` the parts that an assignment
writes, and `evidence` the parts and elements that an expression rests on. All of it recurses as
deeply as the spec nests, so run it in a `riata.core.stack.DeepCall`. It is metered: within
`behaviour.meter.allowance(work)` it raises `Cancelled` once the work is spent.
"""

from riata.explaining.tla.steps.derivation import Guard, Pick
from riata.explaining.tla.steps.evidence import Access, Element, Evidence
from riata.explaining.tla.steps.facts import Refusal, StepFacts, step_facts
from riata.explaining.tla.steps.writes import Write

__all__ = [
    "Access",
    "Element",
    "Evidence",
    "Guard",
    "Pick",
    "Refusal",
    "StepFacts",
    "Write",
    "step_facts",
]
