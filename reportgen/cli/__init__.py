"""The `reportgen` command."""

import sys

from reportgen.cli.helpers import Helpers
from reportgen.cli.process import own_process
from reportgen.render.running import PAGES, PDF


def main() -> None:
    with own_process(), Helpers() as helpers:
        # The helpers take longest to load, so they start on a guess. A wrong guess only costs time.
        named = {suffix for suffix in ("pdf", "html", "json") for word in sys.argv[1:] if word.endswith(f".{suffix}")}
        if named != {"json"} and {"-h", "--help", "--version", "--dry-run"}.isdisjoint(sys.argv):
            helpers.start(PAGES)
        if "pdf" in named or not named:
            helpers.start(PDF)
        from reportgen.cli.command import app

        app(obj=helpers, windows_expand_args=False)
