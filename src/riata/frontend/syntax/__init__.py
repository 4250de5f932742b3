"""From text to syntax trees: TLA+ modules and cfg files. No name means anything here yet."""

from riata.frontend.syntax.config import Config, read_config
from riata.frontend.syntax.lower import read_module
from riata.frontend.syntax.source import read_source

__all__ = ["Config", "read_config", "read_module", "read_source"]
