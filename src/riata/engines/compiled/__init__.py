"""The compiled engine: C generated from the IR, over a fixed runtime."""
