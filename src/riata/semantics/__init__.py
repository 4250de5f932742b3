"""What TLA+ means: the evaluator and the built-in operators."""
