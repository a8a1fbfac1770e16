"""Figures, tables and metrics that people take away."""

import csv
import io
import os
import pickle
import re
import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar

import reportgen
from reportgen.render.data_tables import as_csv
from tests.support import CANCER, HOSTILE, ROOT, SCENARIOS, binary, run

Y, P = binary(200)
Q = binary(200, 0.8, 1)[1]
SITE = np.resize(["a", "b"], 200)
REPORT = reportgen.evaluate(Y, {"new": P, "old": Q}, baseline="old", by={"site": SITE})
MANUAL = (ROOT / "docs" / "export.md").read_text("utf-8")


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_a_figure_has_the_curves_under_their_names_and_its_own_legend():
    figure = REPORT.figure("roc")
    (axes,) = figure.axes
    assert isinstance(figure, Figure)
    assert legend(figure) == ["new", "old", "Chance", "Operating point"]
    lines = {line.get_label(): line for line in axes.lines}
    for name, scores in (("new", P), ("old", Q)):
        fpr, tpr = lines[name].get_data()
        assert np.trapezoid(tpr, fpr) == pytest.approx(metrics.roc_auc_score(Y, scores), abs=1e-5)
    assert "Flag all" in legend(REPORT.figure("decision_curve"))
    assert "Flag all" not in legend(REPORT.figure("lift"))


def test_a_figure_can_be_restyled_and_the_next_is_new():
    figure = REPORT.figure("roc")
    figure.axes[0].set(xlim=(0, 0.1), title="Mine")
    figure.axes[0].tick_params(labelsize=14)
    figure.savefig(io.BytesIO())
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()][1:3] == ["0.02", "0.04"]
    assert REPORT.figure("roc").axes[0].get_title() == "ROC"


def test_a_figure_shows_in_a_notebook_and_takes_only_a_model_that_it_can_draw():
    assert REPORT.figure("pr")._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(KeyError, match="not drawn for each model"):
        REPORT.figure("roc", model="old")
    three = reportgen.evaluate(Y, {"new": P, "old": Q, "worst": 1 - P}, by={"site": SITE})
    assert legend(three.figure("slices", model="worst")) == ["new", "worst"]


def test_ratios_stand_on_a_real_log_axis():
    axes = REPORT.figure("odds_ratios").axes[0]
    assert axes.get_xscale() == "log"
    assert REPORT["new"].metrics["odds_ratio"].value in np.concatenate([line.get_xdata() for line in axes.lines])


def test_panels_of_each_model_stand_side_by_side_or_alone():
    assert [axes.get_title() for axes in REPORT.figure("confusion").axes] == ["new", "old"]
    (axes,) = REPORT.figure("confusion", model="old").axes
    assert [int(text.get_text()) for text in axes.texts[::2]] == metrics.confusion_matrix(Y, Q >= 0.5).ravel()[
        ::-1
    ].tolist()


def test_an_unknown_name_lists_the_known_ones():
    for ask in (REPORT.figure, REPORT.table):
        with pytest.raises(KeyError, match=r"It has .*metrics"):
            ask("nothing")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_figure_fits_its_sheet_and_every_name_is_in_the_manual(scenario):
    report = SCENARIOS[scenario]()
    for name in report.figures:
        figure = report.figure(name)
        figure.draw_without_rendering()
        (left, bottom), (right, top) = figure.get_tightbbox().get_points()
        width, height = figure.get_size_inches()
        assert min(left, bottom, width - right, height - top) > -0.03, name
        assert min(axes.bbox.width / figure.dpi for axes in figure.axes) > 0.6, name
    assert [name for name in (*report.figures, *report.tables) if f"`{name}`" not in MANUAL] == []
    assert all(len(report.table(name)) for name in report.tables)


def test_tables_hold_unrounded_numbers():
    table = REPORT.table("metrics").set_index(["model", "metric"])
    assert table.value["old", "log_loss"] == pytest.approx(metrics.log_loss(Y, Q), rel=1e-12)
    assert table.metric_name["old", "roc_auc"] == "ROC AUC"
    slices = REPORT.table("slices").set_index(["model", "level", "metric"])
    assert slices.value["new", "b", "roc_auc"] == pytest.approx(metrics.roc_auc_score(Y[1::2], P[1::2]), rel=1e-12)
    (test,) = REPORT.table("tests").query("test == 'mcnemar'").itertuples()
    right = {"new": (P >= 0.5) == Y, "old": (Q >= 0.5) == Y}
    assert test.p == pytest.approx(mcnemar(metrics.confusion_matrix(*right.values())).pvalue, rel=1e-9)
    assert test.difference == pytest.approx(right[test.model].mean() - right[test.rival].mean())


def test_the_command_exports_a_saved_report_in_chinese_with_the_same_bytes_each_time(tmp_path):
    report = reportgen.evaluate(*binary(60), output=tmp_path / "saved.json")
    for folder in "ab":
        done = run("saved.json", "--export", folder, "--lang", "zh", "-o", "r.md", cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
    files = {path.relative_to(tmp_path / "a").as_posix(): path.read_bytes() for path in tmp_path.glob("a/*/*")}
    expected = {f"figures/{name}.{format}" for name in report.figures for format in ("svg", "pdf", "png")}
    assert set(files) == expected | {f"tables/{name}.csv" for name in report.tables}
    assert [name for name, content in files.items() if (tmp_path / "b" / name).read_bytes() != content] == []
    picture = Image.open(io.BytesIO(files["figures/roc.png"]))
    assert picture.width >= 1000
    assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    drawn = subprocess.run(["mutool", "draw", "-o", "m.png", "a/figures/roc.pdf"], cwd=tmp_path, capture_output=True)
    assert b"glyph" not in drawn.stderr
    assert b"/Type3" not in files["figures/roc.pdf"]
    table = pd.read_csv(tmp_path / "a/tables/metrics.csv").set_index("metric")
    assert table.metric_name["accuracy"] == "准确率"
    assert table.value["log_loss"] == report.models[0].metrics["log_loss"].value


def test_names_stay_text_in_a_spreadsheet_and_in_a_figure():
    names = ["=1+1", "@SUM(A1)", "-2+3", "-1", HOSTILE[2], "نموذج"]
    truth = np.arange(40.0)
    report = reportgen.evaluate(truth, {name: truth + np.sin(truth * k) for k, name in enumerate(names, 1)})
    written = report.formats.tables["models"]
    rows = csv.DictReader(io.StringIO(as_csv(written).decode("utf-8-sig")))
    assert [row["model"] for row in rows] == ["'=1+1", "'@SUM(A1)", "'-2+3", "-1", *names[4:]]
    assert report.table("models").model.tolist() == names
    figure = report.figure("qq")
    figure.savefig(svg := io.StringIO(), format="svg")
    assert legend(figure)[:6] == names
    assert not any(text.get_parse_math() for text in figure.legends[0].get_texts())
    assert "LastResort" not in svg.getvalue()


def test_the_api_exports_without_type_3_fonts_or_a_changed_setting(tmp_path):
    before = dict(dict.items(mpl.rcParams))
    reportgen.evaluate(ROOT / "samples/benchmark/accuracy.csv", export=tmp_path)
    assert b"/Type3" not in (tmp_path / "figures/datasets.pdf").read_bytes()
    assert dict(dict.items(mpl.rcParams)) == before


def test_an_input_is_never_exported_over(tmp_path):
    (tmp_path / "tables").mkdir()
    (own := tmp_path / "tables" / "metrics.csv").write_bytes(
        content := (ROOT / "samples/benchmark/accuracy.csv").read_bytes()
    )
    with pytest.raises(reportgen.InputError, match="Choose another --export"):
        reportgen.evaluate(own, export=tmp_path, history=tmp_path / "runs")
    assert (own.read_bytes(), [path.name for path in tmp_path.iterdir()]) == (content, ["tables"])


def test_flat_metrics_are_finite_and_their_keys_stay_apart():
    assert (
        REPORT.to_dict()["old/roc_auc"]
        == REPORT.to_dict("old")["roc_auc"]
        == pytest.approx(metrics.roc_auc_score(Y, Q))
    )
    assert REPORT.to_dict("new")["f1.low"] == REPORT["new"].metrics["f1"].low
    flat = reportgen.evaluate(Y, {"a(1)": Y, "a[1]": Q}).to_dict()
    assert {key.partition("/")[0] for key in flat} == {"a_1_", "a_1_-2"}
    assert np.isfinite(list(flat.values())).all()


def test_a_report_can_be_pickled_after_it_was_shown_and_saved(tmp_path):
    report = reportgen.evaluate(CANCER[0], brief=True)
    told, (saved,) = repr(report), report.save(tmp_path / "r.html")
    again = pickle.loads(pickle.dumps(report))
    assert (repr(again), again.formats.render(".html")) == (told, saved.read_bytes())


def test_the_manuals_mlflow_recipe_runs_against_a_local_store(tmp_path):
    logging, comparing = re.findall(r"(?s)```python\n(.*?)```", MANUAL.partition("## MLflow")[2])
    script = f"""
from tests.support import binary
runs = {{}}
for name, skill in (("old", 0.8), ("new", 2.5)):
    (y_true, scores), ids = binary(200, skill), range(200)
    exec({logging!r})
    runs[name] = run.info.run_id
old_run_id, new_run_id = runs.values()
exec({comparing!r})
print(report.evaluation.verdict.recommended, report.evaluation.paired_by)
print(mlflow.get_run(new_run_id).data.metrics["roc_auc"])
print(*sorted(own.path for own in mlflow.artifacts.list_artifacts(run_id=new_run_id)))
"""
    environment = {"MLFLOW_TRACKING_URI": f"sqlite:///{tmp_path}/m.db", "MLFLOW_DISABLE_TELEMETRY": "true"}
    environment |= {"DO_NOT_TRACK": "true", "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    decision, auc, artifacts = done.stdout.splitlines()[-3:]
    assert (decision, artifacts) == ("new id", "figures model-report.pdf predictions.json")
    assert float(auc) == pytest.approx(metrics.roc_auc_score(*binary(200, 2.5)))
