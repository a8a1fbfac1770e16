"""The role of each column of one table."""

from dataclasses import dataclass

import msgspec
import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading import limits
from reportgen.reading.candidates import Judge
from reportgen.reading.column import Column
from reportgen.reading.join import Joined, join
from reportgen.reading.outputs import Output, find_outputs
from reportgen.reading.sources import Input
from reportgen.reading.study import Study, find_study
from reportgen.reading.table import Table
from reportgen.reading.truth import find_truth, unclaimed
from reportgen.reading.vocabulary import squash
from reportgen.reading.wording import quoted


@dataclass(frozen=True, eq=False)
class Layout:
    input: Input
    truth: Column
    outputs: list[Output]
    study: Study
    joined: Joined | None

    @property
    def roles(self) -> dict[str, list[str]]:
        roles = {} if self.joined else {"truth": self.truth.sources}
        for output in self.outputs:
            for role, names in output.columns.items():
                roles[role] = roles.get(role, []) + names
        return roles | self.study.roles


def find_layout(source: Input, truths: Table | None, options: Options) -> Layout:
    joined = None if truths is None else join(source.table, truths, options)
    table = joined.table if joined else source.table
    truth = joined.truth if joined else find_truth(table, options)
    # With a truth file, `--truth` names a column there, and a submission's column of that name is its prediction.
    spoken_for = truth.sources if joined is None else joined.id.sources if joined.id else []
    free = [name for name in unclaimed(table, msgspec.structs.replace(options, truth=None)) if name not in spoken_for]
    outputs = find_outputs(Judge(table, truth, options), free, options, source.models, truth_apart=joined is not None)
    if len(outputs) > limits.MODELS:
        raise InputError(f"{table.file} holds {len(outputs):,} models; the limit is {limits.MODELS}. Give --pred.")
    if not joined and options.truth is None:
        _check_not_predicted(truth, outputs)
    taken = {*truth.sources, *(name for output in outputs for names in output.columns.values() for name in names)}
    study = find_study(table, options, taken, truth)
    if joined and joined.id:
        study.id, study.firm_id = joined.id, True
    return Layout(source, truth, outputs, study, joined)


def _check_not_predicted(truth: Column, outputs: list[Output]) -> None:
    """Pipelines write a `label` and its `score`, and no truth at all. The score is then never below one half."""
    score = outputs[0].score
    if squash(truth.name) != "label" or outputs[0].pred or score is None or squash(score.name) != "score":
        return
    if score.numeric and len(score) >= 8 and not (abs(np.nan_to_num(score.loose_numbers, nan=1) - 0.75) > 0.25).any():
        raise InputError(
            f"{truth.title} looks like a predicted label, since {quoted(score.name)} is never below 0.5. "
            "Name the truth with --truth, or give a --truth-file."
        )
