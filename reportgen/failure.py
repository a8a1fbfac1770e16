"""A night that could not be judged must not leave yesterday's pass in the files that CI reads."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from reportgen.errors import ReportgenError
from reportgen.language.printable import printable
from reportgen.options import parse_options
from reportgen.outputs import output_paths, refuse_overwriting, write_whole
from reportgen.render.assets import overrides

_TEMPLATES = {".md": "failure.md", ".xml": "failure.xml"}
_FOLDERS = re.compile(r"(?<![\w.])/(?:[^\s/'\"]+/)+")


@contextmanager
def recording_failure(given: Mapping[str, object]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Whatever goes wrong here, it is the first error that the user must hear of.
        with suppress(ReportgenError):
            _record(given, str(error) if isinstance(error, ReportgenError) else type(error).__name__)
        raise


def _record(given: Mapping[str, object], cause: str) -> None:
    options = parse_options({name: given.get(name) for name in ("require", "output", "lang", "title", "templates")})
    paths = [path for path in output_paths(options.output) if path.suffix.lower() in _TEMPLATES]
    if not (options.require and paths):
        return
    from reportgen.render.pages import failure_page

    refuse_overwriting(paths, overrides(options.templates))
    cause = printable(_FOLDERS.sub("", cause))
    write_whole({path: failure_page(_TEMPLATES[path.suffix.lower()], options, cause).encode() for path in paths})
