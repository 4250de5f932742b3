"""A module without imports, as Apalache and Quint give it, and its TLA+ text."""
