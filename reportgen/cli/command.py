"""The command's arguments and help. This process does not import NumPy until the options are known to be good."""

import inspect
from typing import Annotated, Any

import typer

from reportgen import __version__
from reportgen.options import DECLARATIONS, Declaration, flag

_NO_VALUE = " "
_EXAMPLES = """\
[bold]Examples[/bold]

\b
reportgen logistic.csv tree.csv
reportgen scores.xlsx --truth outcome --score old --score new --baseline old
reportgen submission.csv --truth-file solution.csv -o report.pdf
reportgen tonight.csv --history runs --require "f1 >= previous - 0.01"

Exit codes: 0 done, 1 a --require rule failed, 2 bad usage or input, 3 anything else."""


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"reportgen {__version__}")
        raise typer.Exit


def command(context: typer.Context, files: list[str] | None, dry_run: bool, version: bool, **given: Any) -> None:
    """Turn prediction files into a model-evaluation report, in HTML and PDF."""
    from reportgen.cli.run import run

    options = {name: value for name, value in given.items() if value not in (None, False, [])}
    raise typer.Exit(run(files or [], options, dry_run, context.obj))


def _parameter(name: str, kind: Any, info: Any, default: object = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info])


def _option(name: str, declared: Declaration) -> inspect.Parameter:
    """Values arrive as text: `parse_options` checks them, as it does those of the config and the API."""
    switch = declared.default is False
    info = typer.Option(
        flag(name),
        *filter(None, [declared.short]),
        help=declared.help,
        metavar=declared.metavar or _NO_VALUE,
        rich_help_panel=declared.panel,
        show_default=False,
    )
    kind = bool if switch else list[str] | None if declared.repeatable else str | None
    return _parameter(name, kind, info, False if switch else None)


def _signature() -> inspect.Signature:
    files = typer.Argument(metavar="FILE...", help="Prediction files, or a saved report's JSON.", show_default=False)
    dry_run = typer.Option(
        "--dry-run", metavar=_NO_VALUE, help="Show how the input would be read, and stop.", rich_help_panel="Input"
    )
    version = typer.Option(
        "--version", metavar=_NO_VALUE, help="Show the version.", callback=_show_version, rich_help_panel="Output"
    )
    return inspect.Signature(
        [
            inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context),
            _parameter("files", list[str] | None, files),
            *(_option(name, declared) for name, declared in DECLARATIONS.items()),
            _parameter("dry_run", bool, dry_run, False),
            _parameter("version", bool, version, False),
        ]
    )


command.__signature__ = _signature()  # type: ignore[attr-defined]
command.__annotations__ = {name: parameter.annotation for name, parameter in _signature().parameters.items()}

app = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
app.command(epilog=_EXAMPLES)(command)
