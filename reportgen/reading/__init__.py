"""Files, DataFrames and arrays to validated `Predictions`. docs/input.md gives the rules."""

from reportgen.reading.arguments import gather
from reportgen.reading.reader import read
from reportgen.reading.sources import Source, paths_read

__all__ = ["Source", "gather", "paths_read", "read"]
