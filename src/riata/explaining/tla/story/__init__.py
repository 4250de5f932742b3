"""The story of a failure: the steps that it depends on, each with its guard and its writes.

`slicing` finds those steps and runs them by themselves, `events` turns step facts into plain
data, and `wording` puts a step into a line.
"""
