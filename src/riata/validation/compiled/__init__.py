"""The search of `tracking`, in C, over the code that the compiled engine generates.

`formulas` turns each route into an action that an event can guide, and `csrc` reads the lines and
makes the search. Whatever C cannot do, such as reading an odd line or choosing from an infinite
set, it asks of `answers`, which uses the evaluator. `search` puts these together, and has the
evaluator repeat the last steps.
"""
