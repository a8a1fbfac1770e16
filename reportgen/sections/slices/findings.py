"""Slices where a model does worse than elsewhere."""

from collections.abc import Iterator

from reportgen.analysis.study import Study
from reportgen.results import Evaluation, Finding


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    slices, alpha = evaluation.slices, 1 - evaluation.settings.confidence
    significant = [piece for piece in slices if piece.p_adjusted is not None and piece.p_adjusted < alpha]
    weak = []
    for piece in significant:
        effect = piece.error_odds_ratio or piece.loss_difference
        if effect and effect.value is not None and effect.value > (1 if piece.error_odds_ratio else 0):
            weak.append(
                Finding(
                    "weak_slice" if piece.error_odds_ratio else "weak_slice_loss",
                    piece.model,
                    column=piece.column,
                    level=piece.level,
                    count=piece.n,
                    value=effect.value,
                    low=effect.low,
                    high=effect.high,
                    p=piece.p_adjusted,
                )
            )
    yield from sorted(weak, key=lambda finding: -(finding.low or 0))
