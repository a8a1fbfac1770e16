"""Rows that have a date, and forecasts."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter
from sklearn.metrics import mean_absolute_error, mean_pinball_loss, roc_auc_score, root_mean_squared_error

import reportgen
from reportgen.figures.style import INK
from tests.analysis.support import binary, checked, codes
from tests.sections.support import curves, figures, printed, tables

DAYS = pd.date_range("2026-01-01", periods=360)


def judge(*inputs, **options):
    return checked(reportgen.evaluate(*inputs, **options).evaluation)


def daily(seed=0, correlation=0.8):
    rng = np.random.default_rng(seed)
    truth = 10 + 3 * rng.normal(size=360)
    errors = lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=(2, 460)))[:, 100:]
    return pd.DataFrame({"date": DAYS, "y_true": truth, "pred_a": truth + errors[0], "pred_b": truth + errors[1]})


def test_errors_that_persist_give_few_false_winners_and_intervals_that_cover():
    runs = [judge(daily(seed)) for seed in range(80)]
    assert np.mean([e.verdict.standings[0].outcome != "undecided" for e in runs]) <= 0.07
    assert np.mean([e.models[0].metrics["rmse"].low <= 1 <= e.models[0].metrics["rmse"].high for e in runs]) >= 0.88
    assert np.mean(["changed_over_time" in codes(e) for e in runs]) <= 0.05


def test_blocks_of_time_are_clusters():
    frame = daily()
    model = judge(frame).models[0]
    blocks = np.searchsorted(np.arange(model.time_blocks) * 360 // model.time_blocks, np.arange(360), "right")
    fit = sm.OLS(frame.pred_a - frame.y_true, np.ones(360)).fit(
        cov_type="cluster", cov_kwds={"groups": blocks}, use_t=True
    )
    assert [model.metrics["mean_error"].low, model.metrics["mean_error"].high] == pytest.approx(
        fit.conf_int().iloc[0].tolist(), abs=0.01
    )


def test_dated_rows_that_show_no_dependence_keep_their_results():
    dated, plain = judge(daily(1, 0)), judge(daily(1, 0), time="none")
    assert (dated.tests, dated.leader.metrics, dated.leader.time_blocks) == (plain.tests, plain.leader.metrics, None)


def test_every_line_four_times_is_no_surer_than_once():
    frame = daily(1, 0)
    once, copies = (judge(own).models[0].metrics["rmse"] for own in (frame, pd.concat([frame] * 4)))
    assert (copies.low, copies.high) == pytest.approx((once.low, once.high), rel=0.02)


@pytest.mark.parametrize(
    "written",
    [
        lambda days: days.strftime("%d/%m/%Y"),
        lambda days: days.strftime("%m/%d/%Y %H:%M"),
        lambda days: days.strftime("%Y/%m/%d"),
        lambda days: days.strftime("%d %b %Y"),
        lambda days: days.strftime("%Y年%m月%d日"),
        lambda days: days.strftime("%Y-%m-%dT%H:%M:%SZ"),
        lambda days: days.strftime("%Y%m%d").astype(int),
        lambda days: (days - pd.Timestamp(0)).total_seconds().astype(int),
        lambda days: days.tz_localize("UTC"),
        lambda days: days.date,
    ],
)
def test_dates_as_people_write_them(written):
    frame = daily().sample(frac=1, random_state=0)
    e = judge(frame.assign(date=written(pd.DatetimeIndex(frame.date))))
    assert [(own.period, own.n) for own in e.timeline[:2]] == [("2026-01", 31), ("2026-02", 28)]
    assert e.leader.time_blocks == judge(daily()).leader.time_blocks


def test_dates_that_cannot_be_read_stop_a_run_only_when_named():
    frame = daily()[:12].assign(date=DAYS[:12].strftime("%d/%m/%Y"))
    assert [note.code for note in judge(frame).notes] == ["dates_ambiguous"]
    with pytest.raises(reportgen.InputError, match="either way round"):
        reportgen.evaluate(frame, time="date")
    for name, values in (("date", "soon"), ("time", np.arange(12) + 0.5), ("birth_date", DAYS[:12])):
        assert not judge(frame.drop(columns="date").assign(**{name: values})).timeline


@pytest.mark.parametrize(("period", "first"), [("week", "2026-W01"), ("quarter", "2026-Q1"), ("day", "2026-01-01")])
def test_periods_are_the_calendars(period, first):
    e = judge(daily(), period=period, by="date")
    sizes = DAYS.to_period(period[0].upper()).value_counts().sort_index().tolist()
    assert [own.n for own in e.timeline if own.model == "pred_a"] == sizes
    assert e.timeline[0].period == first
    assert period != "quarter" or e.slices[0].level == first


def test_a_fall_is_found_with_its_month_and_drawn():
    (rows,) = binary(3600)
    dates = DAYS.repeat(10)
    scores = np.where(dates.month >= 10, rows.scores[::-1], rows.scores)
    report = reportgen.evaluate({"date": dates.to_numpy(), "y_true": rows.truth, "y_score": scores})
    (finding,) = (own for own in report.evaluation.findings if own.code == "changed_over_time")
    aucs = [roc_auc_score(rows.truth[dates.month == k], scores[dates.month == k]) for k in range(1, 13)]
    assert (finding.level, finding.value) == ("2026-10", pytest.approx(roc_auc_score(rows.truth[2730:], scores[2730:])))
    assert repr(report).splitlines()[0].endswith("has been worse since 2026-10")
    assert curves(figures(report)["timeline"], 0)[0][:, 1] == pytest.approx(aucs)
    assert printed([cells[2] for cells in tables(report, "timeline")[0]]) == aucs


def nixtla():
    rng = np.random.default_rng(0)
    walks = 50 + rng.normal(size=(4, 61)).cumsum(axis=1)
    series, day = np.divmod(np.arange(240), 60)
    truth, noise = walks[series, day + 1], rng.normal(size=(2, 240))
    good = truth + 0.3 * noise[0] * (1 + 2 * (series == 2))
    frame = {"unique_id": np.array(list("abcd"))[series], "ds": DAYS[day + 1], "cutoff": DAYS[day // 3 * 3], "y": truth}
    return pd.DataFrame(
        frame | {"Good": good, "Good-lo-90": good - 0.2, "Good-hi-90": good + 0.2, "Poor": truth + 2.5 * noise[1]}
    )


def test_a_cross_validation_of_forecasts():
    frame = nixtla()
    report = reportgen.evaluate(frame)
    e, good = checked(report.evaluation), report["Good"]
    errors = (frame.Good - frame.y).abs()
    assert good.metrics["interval_coverage"].value == pytest.approx((errors <= 0.2).mean())
    assert [part.metrics["mae"].value for part in good.forecast.horizons] == pytest.approx(
        errors.groupby(frame.ds - frame.cutoff).mean().tolist()
    )
    assert good.forecast.weakest_series[0].name == "c"
    known = frame.merge(frame[["unique_id", "ds", "y"]], left_on=["unique_id", "cutoff"], right_on=["unique_id", "ds"])
    assert (good.forecast.last_value.n, good.forecast.last_value.value) == (
        len(known),
        pytest.approx(root_mean_squared_error(known.y_x, known.y_y)),
    )
    assert {(f.code, f.model) for f in e.findings} >= {
        ("intervals_too_narrow", "Good"),
        ("not_above_last_value", "Poor"),
    }
    drawn = figures(report)
    assert curves(drawn["horizons"], 0)[0][:, 1] == pytest.approx(
        [part.metrics["mae"].value for part in good.forecast.horizons]
    )
    assert curves(drawn["forecasts"], 0, INK)[0][0, 1] == pytest.approx(frame.y[frame.ds == DAYS[1]].mean())
    assert judge(frame.drop(columns=["Good", "Good-lo-90", "Good-hi-90"])).verdict.recommended is None


def test_forecasts_in_two_files_are_paired_by_series_and_time():
    frame, keys = nixtla(), ["unique_id", "ds", "cutoff", "y"]
    apart = judge({"Good": frame[[*keys, "Good"]], "Poor": frame[[*keys, "Poor"]].sample(frac=1, random_state=0)})
    assert apart.deciding_test("Good", "Poor", "rmse").p == pytest.approx(
        judge(frame).deciding_test("Good", "Poor", "rmse").p
    )


@pytest.mark.parametrize(
    "names",
    [("pred_q10", "pred_q50", "pred_q90"), ("p10", "p50", "p90"), ("0.1", "0.5", "0.9"), ("q_0.1", "q_0.5", "q_0.9")],
)
def test_quantiles_are_one_model(names):
    frame = daily()
    columns = dict(zip(names, (frame.pred_a + shift for shift in (-1.3, 0, 1.3)), strict=True))
    (model,) = judge(frame[["y_true"]].assign(**columns)).models
    losses = [
        mean_pinball_loss(frame.y_true, own, alpha=q) for q, own in zip((0.1, 0.5, 0.9), columns.values(), strict=True)
    ]
    assert (model.metrics["pinball"].value, model.interval_level) == (pytest.approx(np.mean(losses)), 0.8)
    assert model.metrics["mae"].value == pytest.approx(mean_absolute_error(frame.y_true, frame.pred_a))


def test_intervals_by_name_or_by_option():
    frame = daily()
    prophet = pd.DataFrame({"ds": DAYS, "trend": 1.5, "trend_lower": 1.0, "trend_upper": 2.0, "y": frame.y_true})
    prophet = prophet.assign(yhat=frame.pred_a, yhat_lower=frame.pred_a - 0.4, yhat_upper=frame.pred_a + 0.4)
    named = judge(prophet)
    given = judge(
        prophet.rename(columns={"yhat_lower": "a", "yhat_upper": "b"}), lower="a", upper="b", interval_level=0.8
    )
    assert named.leader.metrics == given.leader.metrics
    assert "intervals_too_narrow" in codes(named)
    with pytest.raises(reportgen.InputError, match="Swap"):
        reportgen.evaluate(prophet, lower="yhat_upper", upper="yhat_lower")


def test_a_days_low_and_high_are_no_interval():
    frame = daily().drop(columns="pred_b")
    assert (
        judge(frame.assign(low=frame.y_true - 9, high=frame.y_true + 9)).leader.metrics["interval_width"].value is None
    )


def test_a_truth_file_lends_its_dates_and_its_columns_to_search(tmp_path):
    frame = daily().assign(id=range(360), shop=np.resize(["a", "b", "c"], 360))
    frame["pred_a"] += 9 * (frame.shop == "b")
    frame[["id", "date", "shop", "y_true"]].to_csv(tmp_path / "truth.csv", index=False)
    e = judge(frame[["id", "pred_a"]][::-1], truth_file=tmp_path / "truth.csv", find_slices=True)
    assert (e.timeline[1].period, e.timeline[1].n, e.found_slices[0].where) == ("2026-02", 28, {"shop": "b"})


def test_numpy_dates_with_a_gap():
    dates = DAYS.to_numpy().astype("M8[ns]")
    dates[0] = np.datetime64("NaT", "D")
    frame = daily()
    assert judge(frame.y_true, frame.pred_a, time=dates).timeline[0].n == 30


def lasting_mistakes(seed, shape=(), classes=2):
    """Two equally good classifiers, each with good and bad spells."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=(1800, *shape))
    spells = lfilter([0.6], [1, -0.8], rng.normal(size=(2, 360))).repeat(5, axis=1)
    wrong = spells + rng.normal(size=(2, 1800)) > 1
    return truth, {name: ((truth.T + own) % classes).T for name, own in zip("ab", wrong, strict=True)}


def test_classifiers_with_bad_spells_give_few_false_winners():
    runs = [judge(*lasting_mistakes(seed), time=DAYS.repeat(5).to_numpy()) for seed in range(200)]
    assert np.mean([e.verdict.standings[0].outcome != "undecided" for e in runs]) <= 0.07


@pytest.mark.parametrize("kind", [{}, {"classes": 4}, {"shape": (3,)}])
@pytest.mark.parametrize("design", ["weight", "group", "fold", "by"])
def test_blocks_never_narrow_an_interval(kind, design):
    options = {design: np.arange(1800) % (90 if design == "group" else 4) + 1, "baseline": "a"}
    report = reportgen.evaluate(*lasting_mistakes(0, **kind), time=DAYS.repeat(5).to_numpy(), **options)
    dated, plain = checked(report.evaluation), judge(*lasting_mistakes(0, **kind), **options)
    assert dated.leader.time_blocks
    assert "independent parts" in report.formats.render(".md").decode()
    for id, own in plain.leader.metrics.items():
        assert own.low is None or dated.leader.metrics[id].low <= own.low <= own.high <= dated.leader.metrics[id].high
