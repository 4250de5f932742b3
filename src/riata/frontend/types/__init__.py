"""Type inference: from the IR of a spec to a `Type` for each name and expression.

`expressions` and `definitions` walk the IR and unify `nodes` in a `solver`. Then `conflicts`
judges the nodes, and `export` turns them into types. Run it in a `riata.core.stack.DeepCall`.
"""

from riata.frontend.types.inference import Typing, infer, infer_model
from riata.frontend.types.reading import parse_type
from riata.frontend.types.terms import Kind, Type

__all__ = ["MALFORMED", "Kind", "Type", "Typing", "infer", "infer_model", "parse_type"]

MALFORMED = frozenset({"bad-annotation", "unknown-alias"})
"""The codes of errors in the text of an annotation. Any other error is a conflict of types."""
