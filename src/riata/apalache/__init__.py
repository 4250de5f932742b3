"""Stand in for Apalache: its settings, its commands and the files that they write.

Nothing here writes a file or a stream, so the command line and the servers share all of it.
"""

VERSION = "0.62.2"
"""The release of Apalache whose interface this is."""
