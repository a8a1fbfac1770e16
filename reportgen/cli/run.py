"""One run of the command: read, evaluate, write, tell."""

import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from reportgen.cli.painter import SecondProcess
from reportgen.config import with_config
from reportgen.errors import InputError, MissingGlyphWarning, OutputError, ReportgenError
from reportgen.language.printable import printable
from reportgen.options import parse_options
from reportgen.outputs import output_paths

_INTERRUPTED = 130


def run(files: Sequence[object], given: Mapping[str, object], dry_run: bool) -> int:
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", MissingGlyphWarning)
            code = _run(*with_config(files, given), dry_run)
        for warning in caught:
            if warning.category is MissingGlyphWarning or os.environ.get("REPORTGEN_DEBUG"):
                _complain(str(warning.message))
    except ReportgenError as error:
        _complain(str(error))
        return error.exit_code
    except KeyboardInterrupt:
        return _INTERRUPTED
    except MemoryError:
        _complain("Out of memory. Aggregate the rows and give --count, as docs/performance.md shows.")
        return ReportgenError.exit_code
    except Exception as error:
        if os.environ.get("REPORTGEN_DEBUG"):
            raise
        _complain(f"This is a bug: {type(error).__name__}: {error}. Set REPORTGEN_DEBUG=1 for the traceback.")
        return ReportgenError.exit_code
    return code


def _complain(message: str) -> None:
    print(f"reportgen: {printable(message)}", file=sys.stderr)


def _run(files: Sequence[object], given: Mapping[str, object], dry_run: bool) -> int:
    options = parse_options(given)
    if not files:
        raise InputError("Give at least one prediction file. See reportgen --help.")
    wanted = options.output or ["."]
    with ExitStack() as stack:
        drawn = not dry_run and any(path.suffix.lower() in (".html", ".pdf") for path in output_paths(wanted))
        painter = {"painter": stack.enter_context(SecondProcess())} if drawn else {}

        from reportgen.api import Job
        from reportgen.cli.terminal import Terminal

        terminal, job = Terminal(options), Job(files, given)
        outputs = job.outputs(wanted)
        with terminal.busy("reading"):
            source = job.read()
        if dry_run:
            terminal.show_reading(source)
            return 0
        with terminal.busy("analysing"):
            report = job.report(source, **painter)
        del source
        written: Sequence[Path] = []
        try:
            with terminal.busy("writing"):
                written = report.save(*outputs)
        except OutputError as error:
            written = error.written
            raise
        finally:
            if written:
                terminal.show_report(report.formats.voice, written)
    return 0 if report.passed or not options.require else 1
