"""How to install the libraries that only some features need."""

from __future__ import annotations

import re
import sys
from importlib import metadata


def install_command(extra: str) -> str:
    """It names the libraries themselves, since no package index has Riata."""
    words = [sys.executable, "-m", "pip", "install"]
    for requirement in metadata.requires("riata") or ():
        library, _, marker = requirement.partition(";")
        own = rf"(?:(.*) and )?extra == ['\"]{extra}['\"]"
        if found := re.fullmatch(own, marker.strip()):
            words.append(f"{library.strip()}; {found[1]}" if found[1] else library.strip())
    return " ".join(f'"{word}"' if re.search(r"[\s<>;(]", word) else word for word in words)
