"""From input to report, in the steps that the command line and `evaluate` share."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.analysis.decision import decided
from reportgen.analysis.gates import check_rules, gates
from reportgen.analysis.past import this_run
from reportgen.analysis.rules import parse_rules
from reportgen.analysis.settings import model_names, settings_of
from reportgen.config import with_config
from reportgen.errors import InputError
from reportgen.history import load_past, new_entry
from reportgen.options import Options, parse_options
from reportgen.outputs import DEFAULT_SUFFIXES, output_paths, refuse_overwriting
from reportgen.predictions import Predictions
from reportgen.reading import expand, files_read, full_name, gather, read
from reportgen.render.assets import overrides
from reportgen.render.formats import Runner
from reportgen.report import Report
from reportgen.results import Evaluation, Presentation, Run, replace
from reportgen.saved import saved_report
from reportgen.sections import analyse
from reportgen.sections.history.compute import history
from reportgen.tasks import TASKS


def evaluate(*inputs: object, **options: Any) -> Report:
    """Evaluate predictions: paths, DataFrames, or the truth and a dict of each model's scores or labels.

        evaluate("logistic.csv", "tree.csv", metric="f1")
        evaluate(frame, truth="y", score=["old", "new"], baseline="old")
        evaluate(y_true, {"old": old_scores, "new": new_scores}).save("report.pdf")

    The options are the command line's, with underscores. One that names a column also takes an array. Files are
    written only if `output` or `history` is given. Bad input raises InputError.
    """
    job = Job(*with_config(inputs, options))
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
        self._rules = parse_rules(options)
        self._sources = expand(sources)
        self._inputs = [*files_read(self._sources, options), *overrides(options.templates)]
        self._past = load_past(options.history)
        self._saved = saved_report(self._sources, options)
        self._run: Run | None = None

    def outputs(self, given: Sequence[str]) -> list[Path]:
        paths = output_paths(given, (".html", ".pdf") if self._saved else DEFAULT_SUFFIXES)
        refuse_overwriting(paths, self._inputs)
        return paths

    def read(self) -> Predictions | Evaluation:
        if self._saved:
            return self._saved.evaluation
        earlier_positive = self._past.runs[-1].positive_label if self._past.runs else None
        predictions = read(self._sources, self.options, earlier_positive=earlier_positive)
        if self.options.baseline is not None:
            self.options = replace(self.options, baseline=full_name(self.options.baseline, model_names(predictions)))
        settings_of(predictions, self.options)
        check_rules(self._rules, TASKS[predictions.task], model_names(predictions), self.options)
        return predictions

    def report(self, source: Predictions | Evaluation | None = None, runner: Runner = partial) -> Report:
        source = source or self.read()
        evaluation = _presented(source, self.options) if isinstance(source, Evaluation) else self._evaluate(source)
        saved_as = self._saved.file if self._saved else None
        return Report(evaluation, self._inputs, self.options.templates, runner, saved_as)

    def commit(self, report: Report, outputs: Sequence[Path]) -> list[Path]:
        """Write the reports and then the history's entry, so that a run that fails or is killed leaves no entry."""
        folder = self.options.history
        return report.write(outputs, last=new_entry(folder, self._run) if folder is not None and self._run else {})

    def _evaluate(self, predictions: Predictions) -> Evaluation:
        options = self.options
        past = self._past.matched(predictions.task, model_names(predictions), self._rules, options)
        evaluation = _presented(analyse(predictions, options), options)
        evaluation = decided(replace(evaluation, gates=gates(evaluation, self._rules, past)))
        if options.history is None:
            return evaluation
        self._run = this_run(evaluation, predictions, past)
        return replace(evaluation, history=history(evaluation, self._run, past))


def _presented(evaluation: Evaluation, options: Options) -> Evaluation:
    before = evaluation.presentation
    meta = {key.strip(): fact.strip() for key, _, fact in (entry.partition("=") for entry in options.meta)}
    presentation = Presentation(
        options.title or before.title, before.meta | meta, options.lang or before.lang, options.paper or before.paper
    )
    return replace(evaluation, presentation=presentation)
