import gc
import logging
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor, wait

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from tests.support import CANCER, binary


def test_paths_frames_and_arrays_agree_and_write_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.read_csv(CANCER[0])
    truth, scores = frame["y_true"] == "malignant", frame["p_malignant"]
    reports = [reportgen.evaluate(CANCER[0]), reportgen.evaluate(frame), reportgen.evaluate(truth, {"m": scores})]
    assert reports[0].models[0].metrics["roc_auc"].value == pytest.approx(roc_auc_score(truth, scores))
    for report in reports[1:]:
        pd.testing.assert_frame_equal(report.to_frame().iloc[:, 1:], reports[0].to_frame().iloc[:, 1:])
    assert list(tmp_path.iterdir()) == []


def test_the_numbers_are_typed_and_found_by_name():
    report = reportgen.evaluate(*CANCER, threshold=np.float32(0.25), positive="malignant")
    assert type(report["tree"].metrics["recall"].low) is float
    assert report["tree"].threshold == 0.25
    assert report.to_frame().set_index(["model", "metric"]).loc[("tree", "roc_auc"), "trivial"] == 0.5
    with pytest.raises(KeyError, match="Did you mean 'tree'"):
        report["trees"]
    with pytest.raises(reportgen.InputError, match="Did you mean 'threshold'"):
        reportgen.evaluate(*CANCER, treshold=0.3)


def test_an_id_taken_for_the_fold_is_refused():
    with pytest.raises(reportgen.InputError, match="25,000 folds"):
        reportgen.evaluate(*binary(50_000), fold=np.arange(50_000) // 2)


def test_a_constant_median_does_not_beat_the_trivial_model_on_absolute_error():
    truth = np.random.default_rng(0).lognormal(0, 1.5, 2001)
    model = reportgen.evaluate(truth, np.full(2001, np.median(truth))).models[0]
    assert [model.trivial[id] for id in ("mae", "median_ae")] == [
        model.metrics[id].value for id in ("mae", "median_ae")
    ]


def test_the_multilabel_curve_pools_all_labels():
    rng = np.random.default_rng(0)
    truth = (rng.random((30, 3)) < 0.4).astype(int)
    scores, weights = (0.3 * truth + 0.7 * rng.random((30, 3))).round(1), rng.integers(1, 4, 30)
    curve = reportgen.evaluate(truth, scores, weight=weights).models[0].micro_curves.thresholds
    expected = roc_auc_score(truth, scores, average="micro", sample_weight=weights)
    assert np.trapezoid(curve.recall, curve.fpr) == pytest.approx(expected, abs=1e-5)


def test_odds_ratios_are_compared_on_the_log_scale_only():
    assert "paired influence, p" in repr(reportgen.evaluate(*CANCER, metric="log_odds_ratio"))
    assert "no test compares" in repr(reportgen.evaluate(*CANCER, metric="odds_ratio"))


def test_stray_bytes_in_a_name_or_title_do_no_harm(tmp_path):
    (path := tmp_path / "\udcff.csv").write_bytes(CANCER[0].read_bytes())
    assert b'"name":"?"' in reportgen.evaluate(path, title="\udcfe").formats.json


def test_rows_of_no_weight_are_mentioned():
    (note,) = reportgen.evaluate([0, 1, 0, 1], [0, 1, 1, 1], weight=[1, 2, 0, 1]).evaluation.notes
    assert (note.code, note.values) == ("zero_weights", {"rows": 1})


def test_the_notebook_view_is_the_page_in_a_frame():
    view = reportgen.evaluate(*binary())._repr_html_()
    assert view.startswith("<iframe")
    assert "&lt;h1&gt;Model evaluation" in view


@pytest.mark.parametrize("collecting", [True, False])
def test_the_callers_settings_are_neither_changed_nor_used(tmp_path, monkeypatch, collecting):
    def settings():
        loggers = [logging.getLogger(name) for name in ("", "weasyprint", "matplotlib", "fontTools")]
        logs = [
            (log.level, list(log.filters), [h for h in log.handlers if type(h) is not logging.NullHandler])
            for log in loggers
        ]
        return (
            dict(dict.items(mpl.rcParams)),
            logs,
            gc.isenabled(),
            gc.get_threshold(),
            list(warnings.filters),
            np.geterr(),
        )

    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    usual = reportgen.evaluate(*binary()).formats.render(".html")
    try:
        gc.enable() if collecting else gc.disable()
        with mpl.rc_context({"lines.linewidth": 9, "text.usetex": True, "font.size": 30, "path.sketch": (1, 9, 2)}):
            before = settings()
            reportgen.evaluate(*binary(), output=tmp_path)
            assert settings() == before
    finally:
        gc.enable()
    assert (tmp_path / "model-report.html").read_bytes() == usual


def test_threads_that_save_at_once_get_the_same_bytes_and_swap_nothing(tmp_path, monkeypatch):
    def state():
        log = logging.getLogger("weasyprint")
        # Matplotlib silences its own deprecations for a moment whenever it copies its settings.
        filters = [own for own in list(warnings.filters) if own[2] is not mpl.MatplotlibDeprecationWarning]
        return sys.stdout, sys.stderr, gc.isenabled(), filters, log.level, list(log.filters)

    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    truth = np.array(["良性", "恶性"])[binary()[0]]
    reports = [reportgen.evaluate(truth, truth[::-1]) for _ in range(5)]
    alone = reports.pop().formats.render(".pdf")
    before, drawing, filters = state(), dict(dict.items(mpl.rcParams)), list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        saves = [pool.submit(report.save, tmp_path / f"{at}.pdf") for at, report in enumerate(reports)]
        while wait(saves, timeout=0.01).not_done:
            assert state() == before
    assert [save.result()[0].read_bytes() == alone for save in saves] == [True] * 4
    assert (state(), dict(dict.items(mpl.rcParams)), warnings.filters) == (before, drawing, filters)
