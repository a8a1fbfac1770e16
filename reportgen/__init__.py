"""Turn prediction files into a model-evaluation report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.errors import InputError, MissingGlyphWarning, OutputError, ReportgenError

if TYPE_CHECKING:
    from reportgen.api import evaluate
    from reportgen.collecting import collect
    from reportgen.report import Report

__version__ = "0.3.0.dev0"
__all__ = ["InputError", "MissingGlyphWarning", "OutputError", "Report", "ReportgenError", "collect", "evaluate"]

# Loaded on first use, so that `--help` does not wait for NumPy.
_HOMES = {"evaluate": "api", "collect": "collecting", "Report": "report"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    return getattr(import_module(f"reportgen.{_HOMES[name]}"), name)
