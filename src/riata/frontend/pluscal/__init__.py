"""Translate PlusCal to TLA+.

`places` finds an algorithm, and `translation` takes it through `parser`, `macros`, `labels`,
`naming`, `control` and `definitions`. `reading` puts the result into a module's syntax tree, and
`rewriting` into its file. The definitions, their names and their order are those of the reference
translator, so that invariants, proofs and state counts carry over.
"""
