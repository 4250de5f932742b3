"""Does a program behave as its spec allows?

`events` reads what the program did, `stepping` finds the steps of the spec that agree with one
event, and `tracking` strings them together. `nearest` and `rejection` say why there is none.
`driving` and `shrinking` choose the steps themselves. `spec` is the public door.
"""
