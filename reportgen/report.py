"""The result of `evaluate`."""

import html
import itertools
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.errors import OutputError
from reportgen.language.printable import unmarked
from reportgen.outputs import Opened, output_paths, refuse_overwriting, write_whole
from reportgen.render.data_tables import metric_rows
from reportgen.render.formats import Formats, warn_of
from reportgen.render.running import HERE, Runner
from reportgen.render.verdict import summary
from reportgen.results import Evaluation, Model, Test
from reportgen.results.codec import normalised
from reportgen.saved import blaming

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from reportgen.render.gallery import Draw

_LONGEST_KEY = 100


class Report:
    """An evaluation's numbers, and the ways to show and save them. `report["name"]` is one model's results."""

    def __init__(
        self,
        evaluation: Evaluation,
        inputs: Sequence[Opened] = (),
        templates: str | None = None,
        runner: Runner = HERE,
        saved_as: str | None = None,
        brief: bool = False,
    ) -> None:
        self.evaluation = normalised(evaluation)
        """Everything, as typed records that mirror the JSON."""
        self.formats = Formats(self.evaluation, templates, runner, brief)
        self._inputs = [file.absolute() if isinstance(file, Path) else file for file in inputs]
        self.saved_as = saved_as
        """The JSON file that this was loaded from, if any."""

    @property
    def models(self) -> list[Model]:
        return self.evaluation.models

    @property
    def tests(self) -> list[Test]:
        return self.evaluation.tests

    @property
    def passed(self) -> bool:
        """Whether every `require` rule held."""
        return self.evaluation.passed

    def __getitem__(self, name: str) -> Model:
        return self.evaluation.model(name)

    def save(self, *paths: str | os.PathLike[str]) -> list[Path]:
        """Write the format that each path's suffix names, or HTML, PDF and JSON into a folder.

        Without Pango the other formats are still written, and then OutputError is raised.
        """
        return self.write(output_paths([os.fspath(path) for path in paths] or ["."]), {})

    def export(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write every figure as SVG, PDF and PNG, and every table as CSV."""
        return self.write([], {}, os.fspath(folder))

    def write(self, targets: Sequence[Path], last: Mapping[Path, bytes], export: str | None = None) -> list[Path]:
        """`last` holds other files, which are written only after all the targets have been."""
        refuse_overwriting(targets, self._inputs)
        suffixes, rendered, failure = {path.suffix.lower() for path in targets}, {}, None
        with blaming(self.saved_as):
            started = {suffix: self.formats.start(suffix) for suffix in sorted(suffixes, key=lambda own: own == ".pdf")}
            files = {} if export is None else self.formats.exported()
            for suffix, finish in started.items():
                try:
                    rendered[suffix] = finish()
                except OutputError as error:
                    failure = error
        contents = {path: rendered[path.suffix.lower()] for path in targets if path.suffix.lower() in rendered}
        exported = {Path(os.path.expanduser(export or ""), name): content for name, content in files.items()}
        refuse_overwriting(exported, self._inputs, "--export")
        contents |= exported
        write_whole(contents if failure else {**contents, **last})
        if failure:
            failure.written = [path for path in contents if path not in exported]
            raise failure
        return list(contents)

    def to_frame(self) -> pd.DataFrame:
        """One row per model and metric, without the metrics that this kind of input cannot have."""
        import pandas as pd

        rows = [row for model in self.models for row in metric_rows(model)]
        numbers = dict.fromkeys(("value", "low", "high", "trivial"), float)
        return pd.DataFrame(rows, columns=["model", "metric", *numbers, "method", "reason"]).astype(numbers)

    def to_dict(self, model: str | None = None) -> dict[str, float]:
        """The finite metrics and their intervals' ends, for a tracker: `roc_auc`, `roc_auc.low`, `roc_auc.high`.

        Of several models each key starts with its model's name, as in `new/roc_auc`, unless a `model` is named.
        """
        models = self.models if model is None else [self[model]]
        prefixes = [f"{name}/" for name in _as_keys(own.name for own in models)] if len(models) > 1 else [""]
        return {
            f"{prefix}{id}{end}": number
            for prefix, own in zip(prefixes, models, strict=True)
            for id, e in zip(_as_keys(own.metrics), own.metrics.values(), strict=True)
            for end, number in (("", e.value), (".low", e.low), (".high", e.high))
            if number is not None and math.isfinite(number)
        }

    @property
    def tables(self) -> list[str]:
        """The names of the tables that this report has."""
        return list(self.formats.tables)

    def table(self, name: str) -> pd.DataFrame:
        """With unrounded numbers, and every model."""
        import pandas as pd

        frame = pd.DataFrame(_named(self.formats.tables, name, "table"))
        empty = [column for column in frame if frame[column].isna().all() and column not in ("method", "reason")]
        return frame.astype(dict.fromkeys(empty, float))

    @property
    def figures(self) -> list[str]:
        """The names of the figures that this report has."""
        return list(self._figures)

    def figure(self, name: str, model: str | None = None) -> Figure:
        """A new Matplotlib figure. Where each model has panels of its own, `model` asks for those of one."""
        from reportgen.render.export import figure

        draw, voice = _named(self._figures, name, "figure"), self.formats.voice
        shown = None if model is None else voice.evaluation.models[self.models.index(self[model])]
        with blaming(self.saved_as):
            drawn = figure(voice, draw, name, shown)
        warn_of(drawn.missing, "the figure")
        return drawn.figure

    @cached_property
    def _figures(self) -> dict[str, Draw]:
        from reportgen.render.export import figure_names

        with blaming(self.saved_as):
            return figure_names(self.formats.voice)

    def __reduce__(self) -> tuple[type[Report], tuple[object, ...]]:
        """Without what has been drawn or worded, which can be made again."""
        files = [file for file in self._inputs if isinstance(file, Path)]
        return Report, (self.evaluation, files, self.formats.templates, HERE, self.saved_as, self.formats.brief)

    def __repr__(self) -> str:
        with blaming(self.saved_as):
            told = summary(self.formats.voice)
        return unmarked("\n".join([told.headline, *told.whole]))

    def _repr_html_(self) -> str:
        # A frame keeps the notebook's styles and the report's apart.
        with blaming(self.saved_as):
            page = self.formats.render(".html").decode()
        # In such a frame, a link to #name would lead to the notebook's own address.
        page = html.escape(page.replace("<head>", '<head><base href="about:srcdoc">', 1))
        style = "width:100%;height:40rem;border:1px solid #ddd"
        return f'<iframe title="reportgen" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def _named[T](known: Mapping[str, T], name: str, kind: str) -> T:
    if name not in known:
        raise KeyError(f"This report has no {kind} {name!r}. It has {', '.join(known)}.")
    return known[name]


def _as_keys(names: Iterable[str]) -> list[str]:
    """With only the signs that trackers take, and still apart."""
    keys: list[str] = []
    for name in names:
        key = re.sub(r"[^\w. -]|^\.", "_", name)[:_LONGEST_KEY]
        keys.append(next(own for count in itertools.count(1) if (own := key + f"-{count}" * (count > 1)) not in keys))
    return keys
