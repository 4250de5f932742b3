"""The functions that Python callers and the command line share.

A fault in the spec or its configuration is an answer, so it comes back as a `Result`. A fault in
the arguments is the caller's, so it raises `ValueError` before any file is read. `explain` has
no `Result` to put a fault in, and raises `RiataError`.
"""
