"""Each engine is held to the report of the same rows in memory."""

import os
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit

import reportgen
from reportgen.engines.slicing import with_periods
from reportgen.engines.tables import nw
from reportgen.errors import InputError
from reportgen.stats.periods import periods
from tests.support import run

N = 120_000
EXACT = {"accuracy", "precision", "recall", "f1", "mcc", "log_loss", "brier", "ece", "macro_f1", "mean_grade"}
EXACT |= {"mse", "rmse", "mae", "mape", "wape", "mean_error", "max_error", "r2"}
pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::ResourceWarning", "ignore::FutureWarning"
)


@pytest.fixture(autouse=True)
def few_rows_are_many(monkeypatch):
    monkeypatch.setattr("reportgen.reading.limits.FETCHED_ROWS", 5000)
    monkeypatch.setattr("reportgen.engines.sampling.ROWS", 4000)


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}
    settings |= {"spark.sql.shuffle.partitions": "2", "spark.sql.session.timeZone": "Asia/Shanghai"}
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(params=["duckdb", "polars", pytest.param("spark", marks=pytest.mark.spark)])
def lazy(request, tmp_path):
    def opened(frame):
        frame.to_parquet(
            path := str(tmp_path / f"{len(list(tmp_path.iterdir()))}.parquet"), index=False, row_group_size=20_000
        )
        if request.param == "spark":
            return request.getfixturevalue("spark").read.parquet(path)
        return duckdb.read_parquet(path) if request.param == "duckdb" else pl.scan_parquet(path)

    return opened


def two_classes(n=N, prevalence=0.2, alike=0.9, groups=None, seed=0):
    rng = np.random.default_rng(seed)
    users = rng.integers(groups or n, size=n)
    truth = rng.random(n) < prevalence * (2 * rng.random(n))[users if groups else 0 * users] ** bool(groups)
    shared = rng.normal(size=n) + (rng.normal(size=(n, 2))[users, truth * 1] if groups else 0)
    noises = {"prob_old": shared, "prob_new": alike * shared + (1 - alike**2) ** 0.5 * rng.normal(size=n)}
    scores = {name: expit(1.4 * (1.4 * (truth - 0.5) + own) + np.log(prevalence)) for name, own in noises.items()}
    frame = pd.DataFrame({"y_true": truth * 1, **scores, "region": rng.choice(["north", "South", "south", None], n)})
    return frame.assign(user_id=users) if groups else frame


def quantities(n=N):
    rng = np.random.default_rng(0)
    signal, shared = rng.lognormal(3, 0.5, n), rng.standard_t(9, n)
    frame = pd.DataFrame({"y_true": signal + 3 * shared, "size": rng.random(n)})
    return frame.assign(pred_a=signal + 0.3 * rng.normal(size=n), pred_b=1.01 * signal + 0.3 * rng.normal(size=n))


def width(estimate):
    return estimate.high - estimate.low


def check_estimate(found, expected, where, exact=False):
    assert (found.value is None, found.low is None) == (expected.value is None, expected.low is None), where
    if expected.low is None or not np.isfinite(width(expected)):
        assert found.value == (expected.value and pytest.approx(expected.value, rel=1e-9)), where
        return
    tolerance = 1e-9 * max(abs(expected.value), 1) if exact else width(expected) / 20
    assert found.value == pytest.approx(expected.value, abs=tolerance), where
    assert width(found) == pytest.approx(width(expected), rel=0.15), where


def check(found, expected):
    found, expected = found.evaluation, expected.evaluation
    assert any(note.code.startswith("reduced_") for note in found.notes)
    for own, model in zip(found.models, expected.models, strict=True):
        counts = ("name", "n", "groups", "time_blocks", "rows_without_truth", "rows_without_prediction", "threshold")
        assert [getattr(own, name) for name in counts] == [getattr(model, name) for name in counts]
        assert np.array(own.confusion or 0) == pytest.approx(np.array(model.confusion or 0), rel=1e-9)
        assert own.effective_n == pytest.approx(model.effective_n)
        if model.changes and own.changes:
            assert (own.changes.fixed, own.changes.broken) == (model.changes.fixed, model.changes.broken)
        for id, estimate in model.metrics.items():
            check_estimate(own.metrics[id], estimate, (own.name, id), id in EXACT)
    for id in expected.headline_metrics if len(expected.models) > 1 else ():
        tests = (e.deciding_test(e.models[0].name, e.models[1].name, id) for e in (found, expected))
        check_estimate(*(test.difference for test in tests), ("difference", id), id in EXACT)
    for own, part in zip(found.slices + found.timeline, expected.slices + expected.timeline, strict=True):
        assert (own.n, getattr(own, "level", None) or own.period) == (
            part.n,
            getattr(part, "level", None) or part.period,
        )
        check_estimate(own.metrics[expected.primary_metric], part.metrics[expected.primary_metric], part)
        if getattr(part, "difference", None):
            assert width(own.difference) == pytest.approx(width(part.difference), rel=0.15)
    for own, effect in zip(found.factors, expected.factors, strict=True):
        check_estimate(own.adjusted_odds_ratio, effect.adjusted_odds_ratio, effect, exact=False)
    assert [gate.passed for gate in found.gates] == [gate.passed for gate in expected.gates]


def same(lazy, frame, **options):
    found = reportgen.evaluate(lazy(frame), **options)
    check(found, reportgen.evaluate(frame, **options))
    found.formats.render(".html")
    return found


def test_few_rows_give_exactly_the_usual_report(lazy, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    frame = two_classes(3000)
    reports = [reportgen.evaluate(own, by="region", examples=2) for own in (lazy(frame), frame)]
    assert reports[0].formats.json == reports[1].formats.json


def test_two_classes_with_slices_and_gates(lazy):
    rules = ["roc_auc.low >= baseline - 0.01", "recall[region] >= 0.9"]
    found = same(lazy, two_classes(), by="region", baseline="prob_old", threshold=0.3, require=rules)
    assert next(test for test in found.tests if test.test == "mcnemar").terms["n"] == N


def test_models_that_hardly_differ(lazy):
    same(lazy, two_classes(alike=0.999))


def test_a_share_of_the_rows_gives_the_variance_of_a_difference(lazy, monkeypatch):
    monkeypatch.setattr("reportgen.engines.reduction.ROWS_FOR_A_VARIANCE", 30_000)
    same(lazy, two_classes())


def test_one_positive_in_ten_thousand(lazy):
    same(lazy, two_classes(1_000_000, prevalence=1e-4).drop(columns="region"), threshold=0.002)


@pytest.mark.parametrize("groups", [40, 6000])
def test_groups(lazy, groups):
    same(lazy, two_classes(groups=groups), by="region")


def test_weights_and_missing_truths(lazy):
    frame, rng = two_classes(), np.random.default_rng(1)
    frame = frame.assign(
        sample_weight=rng.lognormal(size=N) * (rng.random(N) > 0.01), y_true=frame.y_true.where(rng.random(N) > 0.02)
    )
    same(lazy, frame)


def test_scores_of_the_other_class_in_percent(lazy):
    frame = two_classes()
    same(
        lazy,
        pd.DataFrame({"label": np.array(["ham", "spam"])[frame.y_true], "prob_ham": 100 - 100 * frame.prob_old}),
        positive="spam",
    )


def test_vectors_of_probabilities(lazy):
    frame = two_classes(30_000)
    same(
        lazy,
        pd.DataFrame(
            {
                "label": frame.y_true * 1.0,
                "prediction": (frame.prob_old > 0.5) * 1.0,
                "probability": [[1 - p, p] for p in frame.prob_old],
            }
        ),
    )


def test_every_printed_threshold_gives_its_printed_counts(lazy):
    frame = two_classes().assign(y_score=lambda own: 1000 * own.prob_old**2)[["y_true", "y_score"]]
    (model,) = reportgen.evaluate(lazy(frame), threshold="recall>=0.9").models
    for point in model.operating_points:
        assert point.metrics["recall"].value == pytest.approx(
            (frame.y_score >= point.threshold)[frame.y_true == 1].mean()
        )


def test_regression(lazy):
    frame = quantities()
    same(lazy, frame.assign(size=(frame.pop("size") * 3).astype(int)), by="size")


@pytest.mark.parametrize("lasting", [0, 0.8])
def test_dated_rows(lazy, lasting):
    frame, rng = quantities(), np.random.default_rng(2)
    days, spells = rng.integers(300, size=N), np.zeros(300)
    for day in range(1, 300):
        spells[day] = lasting * (spells[day - 1] + rng.normal())
    frame = frame.assign(
        date=(pd.Timestamp("2026-01-15") + pd.to_timedelta(days, "D")).date, y_true=frame.y_true + spells[days]
    )
    assert (4 <= (same(lazy, frame).models[0].time_blocks or 0) <= 30) == bool(lasting)


def test_many_classes_with_one_that_the_sample_lacks(lazy):
    rng, names = np.random.default_rng(0), np.array(["cat", "dog", "eel", "fox", "gnu"])
    truth = np.r_[rng.integers(4, size=N - 1), 4]
    guesses = {
        name: names[np.where(rng.random(N) < 0.7, truth, rng.integers(4, size=N))] for name in ("pred_a", "pred_b")
    }
    same(lazy, pd.DataFrame({"y_true": names[truth], **guesses}), metric="accuracy")


@pytest.mark.parametrize("grades", [("fail", "pass"), (1.0, 2.0, 3.5, 5.0)])
def test_graded_items_in_a_long_table(lazy, grades):
    rng = np.random.default_rng(0)
    marks = np.array(grades)[rng.integers(len(grades), size=N)]
    same(
        lazy,
        pd.DataFrame({"model": np.repeat(["a", "b"], N // 2), "question_id": np.arange(N) % (N // 2), "grade": marks}),
    )


def test_a_table_for_each_model(lazy):
    frame = two_classes().assign(id=range(N))
    tables = {
        name: frame[["id", "y_true", name]].sample(frac=1, random_state=len(name)) for name in ("prob_old", "prob_new")
    }
    check(reportgen.evaluate({name: lazy(own) for name, own in tables.items()}), reportgen.evaluate(tables))
    with pytest.raises(InputError, match="different rows"):
        reportgen.evaluate(lazy(tables["prob_old"]), lazy(tables["prob_new"][1:]))


@pytest.mark.parametrize(("column", "value"), [("prob_new", np.nan), ("prob_old", np.inf), ("weight", -1)])
def test_one_bad_value_gets_the_usual_message(lazy, column, value):
    frame = two_classes(20_000).assign(weight=np.linspace(1, 2, 20_000))
    frame.loc[[777, 15_000][: 1 + (value != value)], column] = value
    messages = []
    for own in (lazy(frame), frame):
        with pytest.raises(InputError) as caught:
            reportgen.evaluate(own, weight="weight")
        messages.append(str(caught.value).partition(":")[2])
    assert messages[0] == messages[1]


def test_names_stay_names(lazy):
    names = {"y_true": 'y"; drop table t; --', "prob_old": "a.b `c`", "prob_new": "^x.*$", "region": "bucket"}
    frame = two_classes(20_000).rename(columns=names).replace({"north": "o'; --"})
    same(lazy, frame, truth=names["y_true"], score=["a.b `c`", "^x.*$"], by="bucket")


@pytest.mark.parametrize(
    ("more", "options", "says"),
    [({"fold": np.arange(20_000) % 5}, {}, "folds, as in 'fold'"), ({}, {"examples": 3}, "--examples")],
)
def test_the_rest_is_refused_by_name(lazy, more, options, says):
    with pytest.raises(InputError, match=says):
        reportgen.evaluate(lazy(two_classes(20_000).assign(**more)), **options)


def test_ibis():
    import ibis

    frame = two_classes(30_000)
    check(reportgen.evaluate(ibis.memtable(frame), by="region"), reportgen.evaluate(frame, by="region"))


@pytest.mark.parametrize("engine", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
@pytest.mark.parametrize("form", ["folder", "csv", "jsonl"])
def test_files(tmp_path, request, engine, form):
    if engine == "spark":
        request.getfixturevalue("spark")
    frame, path = two_classes(30_000).fillna("west"), tmp_path / f"it's here.{form}"
    if form == "folder":
        frame.to_parquet(path, partition_cols=["region"])
    elif form == "csv":
        path.write_text("A title\n\n" * (engine == "duckdb") + frame.to_csv(index=False, sep=";", decimal=","))
    else:
        frame.to_json(path, orient="records", lines=True)
    check(reportgen.evaluate(path, engine=engine, by="region"), reportgen.evaluate(path, by="region"))


def test_a_ragged_row_is_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text(two_classes(30_000).to_csv(index=False) + "1,0.5,0.5,north,more\n")
    with pytest.raises(InputError, match="30002"):
        reportgen.evaluate(path, engine="duckdb")


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
def test_a_table_of_a_database(tmp_path, connect):
    frame, path = two_classes(20_000), tmp_path / "runs.db"
    with closing(connect(path)) as database:
        if connect is sqlite3.connect:
            frame.to_sql('the "best"', database, index=False)
        else:
            database.execute('create table "the ""best""" as from frame')
    before = path.read_bytes()
    check(reportgen.evaluate(path, table='the "best"'), reportgen.evaluate(frame))
    assert path.read_bytes() == before
    with pytest.raises(InputError, match="has no table 'worst'"):
        reportgen.evaluate(path, table="worst")


def test_what_comes_back_stops_growing(monkeypatch):
    sizes = []
    original = nw.LazyFrame.collect
    monkeypatch.setattr(
        nw.LazyFrame, "collect", lambda *given, **how: sizes.append(len(own := original(*given, **how))) or own
    )

    def fetched(rows):
        sizes.clear()
        reportgen.evaluate(
            duckdb.sql(
                f"select hash(i) % 3 > 0 as y_true, hash(-i) % 1000003 / 1000003 as y_prob from range({rows}) t(i)"
            )
        )
        return sum(sizes)

    assert fetched(4_000_000) < 1.1 * fetched(1_000_000) < 100_000


def test_the_command_shows_its_progress(tmp_path):
    duckdb.sql("select i % 3 = 0 as y_true, i % 7 / 7 as y_prob from range(1100000) t(i)").write_parquet(
        str(tmp_path / "a.parquet")
    )
    done = run("a.parquet", "--engine", "duckdb", "-o", "a.json", cwd=tmp_path)
    assert (done.returncode, "Reducing the rows of a" in done.stderr, "1,100,000 rows" in done.stdout) == (
        0,
        True,
        True,
    )


@pytest.mark.parametrize("period", ["hour", "week", "month", "quarter", "year"])
def test_periods_are_those_of_the_calendar(period):
    seconds = np.arange(-26_000, 60_000) * 86400.0 + 80_000
    numbers = with_periods(nw.from_native(pl.DataFrame({"seconds": seconds})), period)["period"].to_numpy()
    assert np.array_equal(np.unique(numbers, return_inverse=True)[1], periods(seconds, period).codes)
