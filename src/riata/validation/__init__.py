"""Does a program behave as its spec allows?

`logs` and `events` read what the program did, `stepping` finds the steps of the spec that agree
with one event, and `tracking` strings them together. `compiled` makes that search in C. `blame`
and `rejection` say why it failed. `driving` and `shrinking` choose the steps themselves. `spec` has
the public class.
"""
