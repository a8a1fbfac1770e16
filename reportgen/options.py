"""Every option, declared once for the command line, the TOML config and the Python API."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from reportgen.errors import InputError, did_you_mean
from reportgen.threshold_rules import Aim, parse_threshold

TaskName = Literal["binary", "multiclass", "multilabel", "regression", "graded", "retrieval", "benchmark"]
Direction = Literal["higher", "lower"]
Period = Literal["hour", "day", "week", "month", "quarter", "year"]
Language = Literal["en", "zh"]
NONE = "none"
"""For --group, --count and --time: no column has that role, whatever the file suggests."""
Share = Annotated[float, Meta(gt=0, lt=1)]
Positive = Annotated[float, Meta(gt=0, le=1e12)]


def _panel(title: str) -> Any:
    def option(metavar: str, description: str, **extra: object) -> Meta:
        return Meta(description=description, extra={"panel": title, "metavar": metavar, **extra})

    return option


_input, _design, _analysis = _panel("Input"), _panel("Study design"), _panel("Analysis")
_automation, _output = _panel("Automation"), _panel("Output")


class Options(msgspec.Struct, frozen=True, kw_only=True):
    truth: Annotated[str | None, _input("COL", "Column of true labels or values.")] = None
    pred: Annotated[tuple[str, ...], _input("COL", "Column of predicted labels or values, one per model.")] = ()
    score: Annotated[tuple[str, ...], _input("COL", "Column of scores or probabilities, one per model.")] = ()
    grade: Annotated[tuple[str, ...], _input("COL", "Column that says how well each item was answered.")] = ()
    query: Annotated[str | None, _input("COL", "Column of the query within which results are ranked.")] = None
    lower: Annotated[tuple[str, ...], _input("COL", "Column of a prediction interval's lower end, one per model.")] = ()
    upper: Annotated[tuple[str, ...], _input("COL", "Column of its upper end.")] = ()
    interval_level: Annotated[Share | None, _input("P", "Share of the truths that those intervals should cover.")] = (
        None
    )
    score_kind: Annotated[
        Literal["probability", "margin", "confidence", "other"] | None,
        _input("KIND", "What the scores are: probability, margin, confidence or other."),
    ] = None
    positive: Annotated[str | None, _input("LABEL", "The class to detect, of two.")] = None
    drop_missing: Annotated[bool, _input("", "Leave out rows that have no prediction, and count them.")] = False
    missing_is_wrong: Annotated[bool, _input("", "Count a missing predicted label or grade as a mistake.")] = False
    ignore_label: Annotated[tuple[str, ...], _input("LABEL", "Leave out rows with this truth, and count them.")] = ()
    truth_file: Annotated[str | None, _input("FILE", "Truth kept in a file of its own.", path=True)] = None
    id: Annotated[str | None, _input("COL", "Column that identifies a row across files.")] = None
    model_column: Annotated[str | None, _input("COL", "Column that names each row's model.")] = None
    name: Annotated[tuple[str, ...], _input("NAME", "A name for each model, in order.")] = ()
    task: Annotated[
        TaskName | None, _input("TASK", "binary, multiclass, multilabel, regression, graded, retrieval or benchmark.")
    ] = None
    encoding: Annotated[str | None, _input("NAME", "Encoding of text files, such as gbk.")] = None
    sheet: Annotated[str | None, _input("NAME", "Sheet of an Excel workbook.")] = None
    engine: Annotated[
        Literal["duckdb", "spark"] | None, _input("NAME", "Reduce rows that outgrow memory in duckdb or spark.")
    ] = None
    table: Annotated[str | None, _input("NAME", "Table or view of a DuckDB or SQLite file.")] = None

    fold: Annotated[str | None, _design("COL", "Column of cross-validation folds.")] = None
    repeat: Annotated[str | None, _design("COL", "Column of repeats or bootstrap rounds.")] = None
    split: Annotated[str | None, _design("COL", "Column that says train, validation or test.")] = None
    group: Annotated[str | None, _design("COL", "Column of patients or users that have several rows, or none.")] = None
    time: Annotated[str | None, _design("COL", "Column that says when each row happened, or none.")] = None
    period: Annotated[
        Period | None, _design("STEP", "Step of the timeline: hour, day, week, month, quarter or year.")
    ] = None
    weight: Annotated[str | None, _design("COL", "Column of sample weights.")] = None
    count: Annotated[str | None, _design("COL", "Column that says how many rows each line stands for, or none.")] = None

    metric: Annotated[str | None, _analysis("ID", "The primary metric, which the verdict rests on.")] = None
    direction: Annotated[
        Direction | None, _analysis("WAY", "Whether higher or lower benchmark scores or grades win.")
    ] = None
    baseline: Annotated[str | None, _analysis("NAME", "The model that the others are measured against.")] = None
    margin: Annotated[
        Positive | None, _analysis("M", "The smallest difference in the primary metric that matters.")
    ] = None
    threshold: Annotated[
        tuple[str, ...],
        _analysis("T", "Least score to flag, or least-cost, youden, f-beta, 'recall>=0.9'. One, or one per model."),
    ] = ()
    k: Annotated[
        Annotated[int, Meta(ge=1, le=1_000_000)] | None,
        _analysis("N", "The cut-off of a ranking, 10 by default, or the tries of pass_at_k."),
    ] = None
    beta: Annotated[Positive, _analysis("B", "How many times recall counts over precision in F-beta.")] = 2.0
    cost_fp: Annotated[Positive, _analysis("C", "Cost of a false positive.")] = 1.0
    cost_fn: Annotated[Positive, _analysis("C", "Cost of a false negative.")] = 1.0
    costs: Annotated[str | None, _analysis("FILE", "Cost matrix, with true classes as rows.", path=True)] = None
    prevalence: Annotated[Share | None, _analysis("P", "Share of positives expected in deployment.")] = None
    target_error: Annotated[Share | None, _analysis("E", "Test whether the error rate is below E.")] = None
    by: Annotated[tuple[str, ...], _analysis("COL", "Column to slice the results by.")] = ()
    find_slices: Annotated[bool, _analysis("", "Search the other columns for weak and regressed slices.")] = False
    examples: Annotated[int, Meta(ge=0, le=1000), _analysis("N", "List the N worst mistakes, by id.")] = 0
    show: Annotated[tuple[str, ...], _analysis("COL", "Column to print beside --examples, such as the text.")] = ()
    confidence: Annotated[float, Meta(ge=0.5, le=0.999), _analysis("LEVEL", "Level of the intervals.")] = 0.95
    seed: Annotated[int, Meta(ge=0), _analysis("N", "Seed of resampled intervals.")] = 0

    require: Annotated[tuple[str, ...], _automation("RULE", "A gate, such as 'roc_auc.low >= 0.85'.")] = ()
    history: Annotated[str | None, _automation("DIR", "Folder that keeps one entry per run.", path=True)] = None
    config: Annotated[str | None, _automation("FILE", "TOML file of options. Flags win over it.")] = None

    output: Annotated[
        tuple[str, ...],
        _output("PATH", "A .html, .pdf, .json, .md or .xml file, or a folder.", path=True, short="-o"),
    ] = ()
    export: Annotated[
        str | None, _output("DIR", "Folder for each figure as SVG, PDF and PNG, and each table as CSV.", path=True)
    ] = None
    lang: Annotated[Language | None, _output("LANG", "Language of the report: en or zh.")] = None
    title: Annotated[str | None, _output("TEXT", "Title of the report.")] = None
    meta: Annotated[tuple[str, ...], _output("KEY=VALUE", "A fact for page one, such as a commit.")] = ()
    paper: Annotated[Literal["a4", "letter"] | None, _output("SIZE", "Paper of the PDF: a4 or letter.")] = None
    brief: Annotated[bool, _output("", "Two pages for a review. The PDF still holds all the numbers.")] = False
    templates: Annotated[str | None, _output("DIR", "Folder of templates that replace ours.", path=True)] = None
    quiet: Annotated[bool, _output("", "Print nothing but errors and failed gates.")] = False

    @property
    def thresholds(self) -> list[float | Aim]:
        return [parse_threshold(text) for text in self.threshold]

    @property
    def threshold_numbers(self) -> list[float]:
        return [threshold for threshold in self.thresholds if isinstance(threshold, float)]


class Declaration(msgspec.Struct, frozen=True):
    """One option, as the command line and the config need to know it."""

    annotation: Any
    default: Any
    description: str
    panel: str
    metavar: str
    path: bool = False
    short: str | None = None

    @property
    def repeatable(self) -> bool:
        return get_origin(get_args(self.annotation)[0]) is tuple

    @property
    def help(self) -> str:
        return (
            self.description
            + " Repeatable." * self.repeatable
            + (f" Default {self.default:g}." if self.default else "")
        )

    @property
    def numeric(self) -> bool:
        return "float" in str(get_args(self.annotation)[0])


def _declarations() -> dict[str, Declaration]:
    defaults, declared = Options(), {}
    for name, annotation in get_type_hints(Options, include_extras=True).items():
        about = get_args(annotation)[-1]
        declared[name] = Declaration(annotation, getattr(defaults, name), about.description, **about.extra)
    return declared


DECLARATIONS = _declarations()


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_unicode(value: object) -> str:
    """An argument or a file name, without the stray bytes that JSON cannot hold."""
    return str(value).encode(errors="replace").decode()


def parse_options(given: Mapping[str, object]) -> Options:
    """Check values from any of the three sources. None means not given."""
    checked = {}
    for name, value in given.items():
        if name not in DECLARATIONS:
            raise InputError(f"There is no option {name!r}.{did_you_mean(name, DECLARATIONS)}")
        if value is not None:
            checked[name] = _checked(name, value)
    options = Options(**checked)
    if options.drop_missing and options.missing_is_wrong:
        raise InputError("--drop-missing and --missing-is-wrong say different things of the same rows. Keep one.")
    if options.show and not options.examples:
        raise InputError("--show adds columns to the list of mistakes. Say how long that is with --examples.")
    if len(options.lower) != len(options.upper):
        raise InputError("Give --lower and --upper equally often: each interval needs both ends.")
    for text in options.threshold:
        parse_threshold(text)
    for fact in options.meta:
        if not fact.partition("=")[0].strip() or "=" not in fact:
            raise InputError(f"--meta {fact!r} is not of the form KEY=VALUE.")
    return options


def _checked(name: str, value: object) -> Any:
    declaration = DECLARATIONS[name]
    if isinstance(value, Mapping) and name == "meta":
        value = [f"{key}={fact}" for key, fact in value.items()]
    if declaration.repeatable:
        value = list(value) if isinstance(value, list | tuple) else [value]
    try:
        # By way of text, as from the command line, so that `positive=1`, a Path and a NumPy number all serve.
        text = str if declaration.path or name == "config" else as_unicode
        plain = [text(item) for item in value] if isinstance(value, list) else text(value)
        number = float(str(value)) if declaration.numeric else None
        converted = msgspec.convert(plain if number is None else number, declaration.annotation, strict=False)
    except ValueError as error:
        raise InputError(f"{flag(name)} cannot be {value!r}: {_expectation(declaration, error)}") from None
    if isinstance(converted, float) and not math.isfinite(converted):
        raise InputError(f"{flag(name)} cannot be {value!r}: expected a finite number.")
    return converted


def _expectation(declaration: Declaration, error: ValueError) -> str:
    if limit := re.search(r"[<>]=? \S+", str(error)):
        return f"expected a number {limit[0].removesuffix('.0')}."
    return f"see --help. {declaration.description}"
