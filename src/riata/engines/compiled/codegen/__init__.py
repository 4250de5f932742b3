"""Translate the IR to C. Each part mirrors the part of the evaluator with the same name.

Every construct becomes one C expression, with GNU statement expressions for loops and bindings.
No text from a spec enters the C: values are interned beforehand, and appear as their words.
"""
