"""The command line of `apalache-mc`: its flags, its log and its output folder."""
