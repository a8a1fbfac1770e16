import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from tests.support import CANCER, COMMAND, HOSTILE, binary_file, run

DEFAULTS = ["model-report.html", "model-report.json", "model-report.pdf"]


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_main_job_with_no_home_folder_under_the_c_locale(tmp_path):
    done = run(*CANCER, cwd=tmp_path, env={"HOME": os.devnull, "LC_ALL": "C", "PYTHONUTF8": "0"})
    assert (done.returncode, done.stderr, listing(tmp_path)) == (0, "", DEFAULTS)
    assert "Take logistic: it beats tree on ROC AUC" in done.stdout
    assert "\x1b" not in done.stdout


def test_the_same_input_and_epoch_give_the_same_bytes_as_does_the_saved_json(tmp_path):
    epoch, names = {"SOURCE_DATE_EPOCH": "1700000000"}, ("r.html", "r.pdf", "r.json", "r.md", "r.xml")
    for folder, source in (("a", CANCER), ("b", CANCER), ("c", ["a/r.json"])):
        outputs = [word for name in names for word in ("-o", f"{folder}/{name}")]
        assert run(*source, *outputs, cwd=tmp_path, env=epoch if folder != "c" else {}).returncode == 0
    for name in names:
        assert len({(tmp_path / folder / name).read_bytes() for folder in "abc"}) == 1, name


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--truth", "y_ture"], "y_true"),
        (["--confidence", "95"], "--confidence"),
        (["--metric", "roc_acu"], "roc_auc"),
        (["--baseline", "nobody"], "'p'"),
        (["--threshold", "50"], "outside 0 to 1"),
        (["--require", "__import__('os')"], "not a rule"),
        (["--require", "f1 >= previous"], "--history"),
        (["--meta", "commit"], "KEY=VALUE"),
        (["-o", "report.docx"], ".pdf"),
    ],
)
def test_bad_usage_gets_one_line_and_leaves_earlier_outputs(tmp_path, arguments, says):
    (tmp_path / "model-report.html").write_text("earlier")
    done = run(binary_file(tmp_path / "p.csv"), *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert says in done.stderr
    assert listing(tmp_path) == ["model-report.html", "p.csv"]
    assert (tmp_path / "model-report.html").read_text() == "earlier"


def test_an_input_is_never_overwritten(tmp_path):
    rows = json.dumps([{"y_true": 1, "y_pred": 1}, {"y_true": 0, "y_pred": 1}])
    (tmp_path / "p.json").write_text(rows)
    (tmp_path / "link.json").symlink_to("p.json")
    done = run("p.json", "-o", "link.json", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "p.json").read_text()) == (2, rows)


def test_a_dry_run_tells_how_it_reads_and_writes_nothing(tmp_path):
    done = run("-", "--dry-run", cwd=tmp_path, input="Actual;Probability\nYes;0,9\nNo;0,2\n;0,5\n")
    assert (done.returncode, listing(tmp_path)) == (0, [])
    for fact in ("truth in Actual", "positive class is “Yes”", "2 rows of probabilities", "1 left out"):
        assert fact in done.stdout


def test_users_text_stays_text_in_the_terminal(tmp_path):
    (tmp_path / "p.csv").write_text("y_true,y_pred\n1,1\n0,1\n")
    names = [*HOSTILE, "\x1b[2J"]
    done = run(*["p.csv"] * len(names), *(f"--name={name}" for name in names), "-o", "r.json", cwd=tmp_path)
    assert all(name in done.stdout for name in HOSTILE)
    assert "\x1b" not in done.stdout + done.stderr


def test_a_failed_gate_exits_1_with_every_report_and_speaks_up_when_quiet(tmp_path):
    done = run(*CANCER, "--require", "roc_auc >= 0.97", "--quiet", cwd=tmp_path)
    assert (done.returncode, done.stdout, listing(tmp_path)) == (1, "", DEFAULTS)
    assert done.stderr.splitlines() == [
        "Gates failed: 1 of 1, by tree. logistic.csv and tree.csv: 171 rows.",
        "Gate failed: roc_auc >= 0.97, for tree: 0.95 against 0.97",
        f"Report: {tmp_path / 'model-report.html'}",
    ]
    assert "Gates failed: 1 of 1, by tree" in (tmp_path / "model-report.html").read_text("utf-8")


def test_without_pango_the_other_formats_are_written(tmp_path):
    (tmp_path / "shadow").mkdir()
    (tmp_path / "shadow" / "weasyprint.py").write_text("print('a banner'); raise OSError('cannot load library')")
    done = run(*CANCER, "-o", "out", cwd=tmp_path, env={"PYTHONPATH": str(tmp_path / "shadow")})
    assert (done.returncode, listing(tmp_path / "out")) == (3, DEFAULTS[:2])
    assert len(done.stderr.splitlines()) == 1
    assert "pango" in done.stderr
    assert "banner" not in done.stdout


def test_an_unwritable_place_exits_3_and_changes_nothing(tmp_path):
    (tmp_path / "first.json").write_text("earlier")
    (tmp_path / "blocked").write_text("a file where a folder should be")
    done = run(CANCER[0], "-o", "first.json", "-o", "blocked/second.json", cwd=tmp_path)
    assert (done.returncode, listing(tmp_path)) == (3, ["blocked", "first.json"])
    assert "blocked/second.json" in done.stderr
    assert (tmp_path / "first.json").read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        (["--help"], {"numpy"}),
        (["x.csv", "--confidence", "95"], {"pyarrow", "scipy.special"}),
        ([CANCER[0], "-o", "r.json"], {"matplotlib", "weasyprint", "jinja2", "pandas", "scipy.stats", "clevercsv"}),
        ([CANCER[0], "-o", "r.html"], {"weasyprint", "pandas", "matplotlib.pyplot"}),
    ],
)
def test_only_the_needed_work_is_done(tmp_path, arguments, unneeded):
    done = run(*arguments, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert imported & unneeded == set()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interruption_leaves_no_file_and_no_child(tmp_path, how):
    """Standard input that never ends holds the command in mid-run."""
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background job inherits an ignored SIGINT.
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, "-"], cwd=tmp_path, preexec_fn=as_in_a_terminal, **pipes) as process:
        while process.poll() is None and not Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text():
            time.sleep(0.02)
        # More than a pipe holds, so this returns once the command is reading.
        process.stdin.write(b"y_true,y_pred\n" + b"1,1\n" * 100_000)
        process.stdin.flush()
        process.send_signal(how)
        process.stdin.close()
        # The pipe closes only when the child, which shares it, is gone too.
        assert process.stderr.read() == b""
    assert process.returncode in (128 + how, -how)
    assert listing(tmp_path) == []
