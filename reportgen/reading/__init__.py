"""Files, DataFrames and arrays to validated `Predictions`. docs/input.md gives the rules."""

from reportgen.reading.labels import check_distinct_labels, conventional_positive
from reportgen.reading.reader import read
from reportgen.reading.sources.arguments import FRAME_OPTIONS, gather
from reportgen.reading.sources.files import Data, expand, files_read, possible_json
from reportgen.reading.vocabulary import full_name

__all__ = [
    "FRAME_OPTIONS",
    "Data",
    "check_distinct_labels",
    "conventional_positive",
    "expand",
    "files_read",
    "full_name",
    "gather",
    "possible_json",
    "read",
]
