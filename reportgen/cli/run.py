"""One run of the command: read, evaluate, write, tell."""

import os
import sys
import traceback
import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from reportgen.cli.helpers import Helpers
from reportgen.cli.process import INTERRUPTED
from reportgen.config import with_config
from reportgen.errors import InputError, MissingGlyphWarning, OutputError, ReportgenError
from reportgen.language.printable import printable
from reportgen.options import parse_options
from reportgen.outputs import output_paths
from reportgen.render.running import PAGES, PDF


def run(files: Sequence[object], given: Mapping[str, object], dry_run: bool, helpers: Helpers) -> int:
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", MissingGlyphWarning)
            code = _run(*with_config(files, given), dry_run, helpers)
        for warning in caught:
            if warning.category is MissingGlyphWarning or os.environ.get("REPORTGEN_DEBUG"):
                _complain(str(warning.message))
    except ReportgenError as error:
        _complain(str(error))
        return error.exit_code
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        _complain("Out of memory. If the rows are many, give --engine duckdb, which reduces them as it reads.")
        return ReportgenError.exit_code
    except OSError as error:
        _complain(f"{error.filename or 'The system refused'}: {error.strerror or error}.")
        return ReportgenError.exit_code
    except Exception as error:
        if os.environ.get("REPORTGEN_DEBUG"):
            traceback.print_exc()
        _complain(f"This is a bug: {type(error).__name__}: {error}. Set REPORTGEN_DEBUG=1 for the traceback.")
        return ReportgenError.exit_code
    return code


def _complain(message: str) -> None:
    print(f"reportgen: {printable(message)}", file=sys.stderr)


def _run(files: Sequence[object], given: Mapping[str, object], dry_run: bool, helpers: Helpers) -> int:
    options = parse_options(given)
    if not files:
        raise InputError("Give at least one prediction file. See reportgen --help.")
    wanted = options.output or ["."]
    suffixes = set() if dry_run else {path.suffix.lower() for path in output_paths(wanted)}
    # Before Arrow is imported, since forking is safe only until a thread has started.
    for module, needed in ((PDF, ".pdf" in suffixes), (PAGES, suffixes & {".html", ".pdf"} or options.export)):
        (helpers.start if needed and not dry_run else helpers.stop)(module)
    from reportgen.api import Job
    from reportgen.cli.terminal import Terminal
    from reportgen.failure import recording_failure
    from reportgen.saved import blaming

    with nullcontext() if dry_run else recording_failure(given):
        job = Job(files, given)
        terminal = Terminal(options)
        outputs = job.outputs(wanted)
        with terminal.busy("reading"):
            source = job.read()
        if dry_run:
            terminal.show_reading(source)
            return 0
        with terminal.busy("analysing"):
            report = job.report(source, helpers)
    del source
    # Worded first, so that nothing is left to go wrong once the files are in place.
    with blaming(report.saved_as):
        message = terminal.message(report.formats.voice, [*outputs, *map(Path, filter(None, [options.export]))])
    try:
        with terminal.busy("writing"):
            job.commit(report, outputs)
    except OutputError as error:
        if error.written:
            terminal.show(terminal.message(report.formats.voice, error.written))
        raise
    terminal.show(message)
    return 0 if report.passed or not options.require else 1
