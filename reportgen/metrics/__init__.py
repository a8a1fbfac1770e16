"""One record per metric and task, in the order in which the report shows them."""

from reportgen.errors import InputError, did_you_mean
from reportgen.metrics import areas, averages, class_losses, class_scores, labels, optima, probabilities, regression
from reportgen.metrics.record import Metric
from reportgen.metrics.repeated import repeated_metrics
from reportgen.options import Task

_REPEATED_LABELS = repeated_metrics(squared=False)

_SUITES: dict[Task, tuple[Metric, ...]] = {
    "binary": (
        *labels.LABEL_METRICS,
        *areas.AREA_METRICS,
        *optima.OPTIMUM_METRICS,
        *probabilities.PROBABILITY_METRICS,
        *_REPEATED_LABELS,
    ),
    "multiclass": (
        class_losses.ACCURACY,
        class_losses.ERROR_RATE,
        averages.BALANCED_ACCURACY,
        class_losses.TOP_5_ACCURACY,
        *averages.AVERAGES_OF_ONE_LABEL,
        *averages.AGREEMENTS,
        class_scores.MACRO_AUC,
        class_scores.HAND_TILL_AUC,
        class_losses.MATRIX_COST,
        *class_losses.CLASS_LOSSES,
        class_scores.TOP_LABEL_ECE,
        *_REPEATED_LABELS,
    ),
    "multilabel": (
        class_losses.EXACT_MATCH,
        *class_losses.SET_METRICS,
        *averages.AVERAGES,
        class_scores.MACRO_AUC,
        class_scores.MACRO_AVERAGE_PRECISION,
        *class_losses.LABEL_LOSSES,
    ),
    "regression": (*regression.REGRESSION_METRICS, *repeated_metrics(squared=True)),
}

METRICS: dict[Task, dict[str, Metric]] = {task: {m.id: m for m in suite} for task, suite in _SUITES.items()}
# A benchmark's scores can be of any task. Where tasks share an id, the binary record speaks for it.
METRICS["benchmark"] = {id: metric for suite in reversed(METRICS.values()) for id, metric in suite.items()}

HEADLINES: dict[Task, tuple[str, ...]] = {
    "binary": ("roc_auc", "average_precision", "accuracy", "precision", "recall", "f1", "specificity", "mcc"),
    "multiclass": ("accuracy", "top_5_accuracy", "balanced_accuracy", "macro_f1", "roc_auc", "log_loss", "mcc"),
    "multilabel": ("accuracy", "hamming_loss", "macro_f1", "micro_f1", "roc_auc", "average_precision", "jaccard"),
    "regression": ("rmse", "mae", "median_ae", "r2", "spearman"),
}
"""The metrics for page one, by preference."""

PER_CLASS = (labels.PRECISION, labels.RECALL, labels.SPECIFICITY, labels.F1, labels.ODDS_RATIO)


def metric_named(task: Task, id: str, where: str) -> Metric:
    """The metric that a user asked for in `where`."""
    if id not in METRICS[task]:
        hint = did_you_mean(id, METRICS[task]) or f" There are: {', '.join(METRICS[task])}."
        raise InputError(f"{where}: a {task} report has no metric {id!r}.{hint}")
    return METRICS[task][id]
