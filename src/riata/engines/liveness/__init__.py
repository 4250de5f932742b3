"""Temporal properties: from a spec's text to formulas, and from a state graph to a lasso.

Planning (`terms`, `translate`, `triggers`, `formula`, `normal`) is plain Python, so a model with
nothing but safety to check never loads NumPy. `search` and what it calls work on arrays.
"""
