"""From input to report, in the steps that the command line and `evaluate` share."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from reportgen.analysis.decision import decided, without_idle_tests
from reportgen.analysis.gates import Gates, check_rules
from reportgen.analysis.past import Past
from reportgen.analysis.rules import parse_rules
from reportgen.analysis.settings import model_names, settings_of
from reportgen.analysis.study import Study
from reportgen.config import with_config
from reportgen.errors import InputError
from reportgen.failure import recording_failure
from reportgen.history import Entries, new_entry
from reportgen.options import Options, parse_options
from reportgen.outputs import DEFAULT_SUFFIXES, output_paths, refuse_overwriting
from reportgen.predictions import Predictions
from reportgen.reading import expand, files_read, full_name, gather, read
from reportgen.reading.sources.files import Data, Source
from reportgen.reading.sources.raw import Lazy
from reportgen.render.assets import overrides
from reportgen.render.running import HERE, Runner
from reportgen.report import Report
from reportgen.results import Evaluation, Presentation, Run, replace
from reportgen.saved import saved_report
from reportgen.sections import analyse
from reportgen.sections.history.compute import with_history


def evaluate(*inputs: object, **options: Any) -> Report:
    """Evaluate predictions: paths, DataFrames, or the truth and a dict of each model's scores or labels.

        evaluate("logistic.csv", "tree.csv", metric="f1")
        evaluate(frame, truth="y", score=["old", "new"], baseline="old")
        evaluate(y_true, {"old": old_scores, "new": new_scores}).save("report.pdf")

    The options are the command line's, with underscores. One that names a column also takes an array. Files are
    written only if `output`, `export` or `history` is given. Bad input raises InputError.
    """
    sources, given = with_config(inputs, options)
    with recording_failure(given):
        job = Job(sources, given)
        outputs = job.outputs(job.options.output)
        report = job.report()
    job.commit(report, outputs)
    return report


class Job:
    """One run. Whatever can be refused without parsing the predictions is refused on construction."""

    def __init__(self, inputs: Sequence[object], given: Mapping[str, object]) -> None:
        sources, keywords = gather(inputs, given)
        self.options = options = parse_options(keywords)
        if options.templates is not None and not os.path.isdir(options.templates):
            raise InputError(f"--templates {options.templates} is not a folder.")
        if options.export is not None and os.path.isfile(options.export):
            raise InputError(f"--export {options.export} is a file. Name a folder.")
        self._rules = parse_rules(options)
        self._sources = expand(_for_spark(source) if options.engine == "spark" else source for source in sources)
        self._inputs = [*files_read(self._sources, options), *overrides(options.templates)]
        self._entries = Entries(options.history)
        self._saved = saved_report(self._sources, options)
        self._run: Run | None = None

    def outputs(self, given: Sequence[str]) -> list[Path]:
        paths = output_paths(given, (".html", ".pdf") if self._saved else DEFAULT_SUFFIXES)
        refuse_overwriting(paths, self._inputs)
        return paths

    def read(self) -> Predictions | Evaluation:
        if self._saved:
            return self._saved.evaluation
        last = self._entries.last
        reader: Callable[..., Predictions] = read
        if self.options.engine or self.options.table or any(isinstance(data.origin, Lazy) for data in self._sources):
            from reportgen.engines.reader import read_in_engine as reader
        predictions = reader(self._sources, self.options, earlier_positive=last.positive_label if last else None)
        if last and last.task != predictions.task:
            raise InputError(
                f"--history holds {last.task} runs, and this input was read as {predictions.task}. "
                "Give --task, or use another folder."
            )
        if self.options.baseline is not None:
            self.options = replace(self.options, baseline=full_name(self.options.baseline, model_names(predictions)))
        settings_of(predictions, self.options)
        check_rules(self._rules, predictions, self.options)
        return predictions

    def report(self, source: Predictions | Evaluation | None = None, runner: Runner = HERE) -> Report:
        source = source or self.read()
        evaluation = _presented(source, self.options) if isinstance(source, Evaluation) else self._evaluate(source)
        saved_as = self._saved.file if self._saved else None
        return Report(evaluation, self._inputs, self.options.templates, runner, saved_as, self.options.brief)

    def commit(self, report: Report, outputs: Sequence[Path]) -> list[Path]:
        """Write the reports and then the history's entry, so that a run that fails or is killed leaves no entry."""
        folder = self.options.history
        entry = new_entry(folder, self._run) if folder is not None and self._run else {}
        return report.write(outputs, entry, self.options.export)

    def _evaluate(self, predictions: Predictions) -> Evaluation:
        study = Study.of(predictions, self.options)
        evaluation = _presented(analyse(study), self.options)
        if self.options.history is None:
            evaluation = replace(evaluation, gates=Gates(evaluation, Past(), {}, {}).of(self._rules))
        else:
            evaluation, self._run = with_history(study, evaluation, self._rules, self._entries.each)
        return without_idle_tests(decided(evaluation))


def _presented(evaluation: Evaluation, options: Options) -> Evaluation:
    before = evaluation.presentation
    meta = {key.strip(): fact.strip() for key, _, fact in (entry.partition("=") for entry in options.meta)}
    presentation = Presentation(
        options.title or before.title, before.meta | meta, options.lang or before.lang, options.paper or before.paper
    )
    return replace(evaluation, presentation=presentation)


def _for_spark(source: Source) -> Source:
    """An address is for the user's own Spark to resolve."""
    if isinstance(source, Data) and isinstance(source.origin, str) and "://" in source.origin:
        return Data(Lazy(source.origin, "address"), source.name)
    return source
