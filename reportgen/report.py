"""The result of `evaluate`."""

import html
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.errors import OutputError
from reportgen.language.printable import unmarked
from reportgen.outputs import Opened, output_paths, refuse_overwriting, write_whole
from reportgen.render.formats import Formats
from reportgen.render.running import Runner, here
from reportgen.render.verdict import summary
from reportgen.results import Evaluation, Model, Test
from reportgen.results.codec import normalised
from reportgen.saved import blaming

if TYPE_CHECKING:
    import pandas as pd


class Report:
    """An evaluation's numbers, and the ways to show and save them. `report["name"]` is one model's results."""

    def __init__(
        self,
        evaluation: Evaluation,
        inputs: Sequence[Opened] = (),
        templates: str | None = None,
        runner: Runner = here,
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
        return self.write(output_paths([os.fspath(path) for path in paths] or ["."]), last={})

    def write(self, targets: Sequence[Path], last: Mapping[Path, bytes]) -> list[Path]:
        """`last` holds other files, which are written only after all the targets have been."""
        refuse_overwriting(targets, self._inputs)
        suffixes, rendered, failure = {path.suffix.lower() for path in targets}, {}, None
        with blaming(self.saved_as):
            started = {suffix: self.formats.start(suffix) for suffix in sorted(suffixes, key=lambda own: own == ".pdf")}
            for suffix, finish in started.items():
                try:
                    rendered[suffix] = finish()
                except OutputError as error:
                    failure = error
        contents = {path: rendered[path.suffix.lower()] for path in targets if path.suffix.lower() in rendered}
        write_whole(contents if failure else {**contents, **last})
        if failure:
            failure.written = list(contents)
            raise failure
        return list(contents)

    def to_frame(self) -> pd.DataFrame:
        """One row per model and metric, without the metrics that this kind of input cannot have."""
        import pandas as pd

        rows = [
            (model.name, id, e.value, e.low, e.high, model.trivial.get(id), e.method, e.reason)
            for model in self.models
            for id, e in model.metrics.items()
            if not (e.reason or "").startswith("needs_")
        ]
        numbers = dict.fromkeys(("value", "low", "high", "trivial"), float)
        return pd.DataFrame(rows, columns=["model", "metric", *numbers, "method", "reason"]).astype(numbers)

    def __repr__(self) -> str:
        with blaming(self.saved_as):
            told = summary(self.formats.voice)
        return unmarked("\n".join([told.headline, *told.whole]))

    def _repr_html_(self) -> str:
        # A frame keeps the notebook's styles and the report's apart.
        with blaming(self.saved_as):
            page = html.escape(self.formats.render(".html").decode())
        style = "width:100%;height:40rem;border:1px solid #ddd"
        return f'<iframe title="reportgen" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
