"""Write a formula and its trace as NuSMV would, and explain them."""

from riata.core.diagnostics import Source
from riata.explaining.ltl import explain
from riata.formats.reading import read


def finding(formula, columns, *loops, kind="specification"):
    """`columns` gives each variable's values. In a string, T and F are the Booleans."""
    lines = [f"-- {kind} {formula}"]
    steps = list(range(len(next(iter(columns.values())))))
    for position, step in enumerate(steps + list(loops[:1])):
        lines += ["-- Loop starts here"] * (position in loops) + ["-> <-"]
        for name, values in columns.items():
            lines.append(
                f"{name} = { {'T': 'TRUE', 'F': 'FALSE'}.get(values[step], values[step]) }"
            )
    [found] = read(Source("written.txt", "\n".join(lines)))
    return found


def explained(*arguments, **options):
    return explain(finding(*arguments, **options))


def blamed(explanation):
    return [(cause.step, cause.atom) for cause in explanation.causes]
