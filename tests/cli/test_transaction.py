"""A run happens whole or not at all, and its exit code says which."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import reportgen
from tests.support import CANCER, COMMAND, binary_file, run

LONG = "n" * 300
ROWS = json.dumps([{"y_true": 1, "y_pred": 1}, {"y_true": 0, "y_pred": 1}])
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc or /dev/full")


def shell(line, cwd):
    command = ["sh", "-c", f'exec "$@" {line}', "sh", *COMMAND]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("files", "arguments", "code"),
    [
        ({"blocked": ""}, ["-o", "blocked/r.json"], 3),
        ({"own/summary.md": "{% if %}"}, ["--templates", "own", "-o", "r.md", "-o", "r.json"], 2),
        ({"own/locales/en.toml": 'terminal.wrote = "{nothing}"'}, ["--templates", "own", "-o", "r.json"], 2),
        ({"shadow/weasyprint.py": "raise OSError"}, ["-o", "r.pdf"], 3),
    ],
)
def test_a_run_that_fails_leaves_no_history_entry(tmp_path, files, arguments, code):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    done = run(CANCER[0], "--history", "runs", *arguments, cwd=tmp_path, env={"PYTHONPATH": "shadow"})
    assert (done.returncode, list(tmp_path.glob("runs/*")), list(tmp_path.glob("r.*"))) == (code, [], [])


def test_the_entry_is_the_last_file_to_appear(tmp_path, monkeypatch):
    moved, replace = [], Path.replace
    monkeypatch.setattr(Path, "replace", lambda part, target: moved.append(target.parent.name) or replace(part, target))
    reportgen.evaluate(CANCER[0], history=tmp_path / "runs", output=[tmp_path / "out" / n for n in ("r.md", "r.json")])
    assert moved == ["out", "out", "runs"]


def grow(path):
    with path.open("a") as file:
        file.write("1,0.5\n")


def swap(path):
    binary_file(path.with_name("next.csv"), seed=1).replace(path)


def overwrite(path):
    time.sleep(0.02)
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"\n0,", b"\n1,", 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("change", [grow, swap, overwrite, Path.unlink])
def test_a_file_that_changes_between_hashing_and_parsing_is_refused(tmp_path, monkeypatch, change):
    import pyarrow.csv

    path, parse, changes = binary_file(tmp_path / "p.csv"), pyarrow.csv.read_csv, [change]
    assert reportgen.evaluate(path).evaluation.inputs[0].sha256 == hashlib.sha256(path.read_bytes()).hexdigest()

    def changing(*arguments):
        while changes:
            changes.pop()(path)
        return parse(*arguments)

    monkeypatch.setattr(pyarrow.csv, "read_csv", changing)
    with pytest.raises(reportgen.InputError, match=r"p\.csv changed while it was being read"):
        reportgen.evaluate(path)


def test_standard_input_and_a_template_are_not_overwritten(tmp_path):
    (tmp_path / "in.json").write_text(ROWS)
    (tmp_path / "summary.md").write_text("{{ title }}")
    assert shell("- -o in.json < in.json", tmp_path).returncode == 2
    assert run("in.json", "--templates", ".", "-o", "summary.md", cwd=tmp_path).returncode == 2
    assert [(tmp_path / name).read_text() for name in ("in.json", "summary.md")] == [ROWS, "{{ title }}"]


@pytest.mark.parametrize("saved", [False, True])
def test_a_pipe_named_json_is_read_once(tmp_path, saved):
    os.mkfifo(pipe := tmp_path / "p.json")
    content = reportgen.evaluate([1, 0], [1, 1]).formats.json if saved else ROWS.encode()
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert run("p.json", "-o", "r.json", cwd=tmp_path).returncode == 0
    assert json.loads((tmp_path / "r.json").read_bytes())["models"][0]["n"] == 2


@on_linux
@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("p.csv -o r.html >&-", 0),
        ("p.csv -o r.json <&- >&- 2>&-", 0),
        ("p.csv -o r.json >/dev/full", 0),
        ("p.csv -o r.json --require 'f1 > 0.99' 2>/dev/full", 1),
        ("absent.csv 2>/dev/full", 2),
        ("absent.csv 2>&-", 2),
        ("--no-such-option 2>/dev/full", 2),
        ("- <&-", 2),
        ("p.csv --dry-run >/dev/full", 3),
        ("p.csv -o -", 2),
        ("loop", 2),
        ("p.csv --truth-file loop", 2),
        ("p.csv --history loop", 2),
        ("p.csv -o loop.json", 3),
        ("p.csv -o loop/r.json", 3),
        (f"{LONG}.json", 2),
        (f"p.csv --templates {LONG}", 2),
        (f"p.csv --config {LONG}", 2),
        (f"p.csv -o {LONG}.json", 3),
        (f"p.csv -o {LONG}.x", 2),
    ],
    ids=lambda value: str(value)[:40],
)
def test_the_exit_code_is_true_and_no_bug_is_claimed(tmp_path, line, code):
    binary_file(tmp_path / "p.csv")
    for name in ("loop", "loop.json"):
        (tmp_path / name).symlink_to(name)
    done = shell(line, tmp_path)
    assert (done.returncode, "bug" in done.stderr, "Traceback" in done.stderr) == (code, False, False)
    assert len(list(tmp_path.iterdir())) == 3 + (code < 2)


@on_linux
def test_a_killed_helper_is_named_and_nothing_is_written(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "-", "--history", "runs"], cwd=tmp_path, **pipes) as process:
        while not (children := Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()):
            time.sleep(0.02)
        os.kill(int(children[0]), signal.SIGKILL)
        said = process.communicate(ROWS.encode())[1].decode()
    assert (process.returncode, list(tmp_path.iterdir())) == (3, [])
    assert "killed by signal 9" in said


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_saved_report_opens_as_an_editor_saves_it(tmp_path, encoding):
    report = reportgen.evaluate(*CANCER, title="评估")
    (tmp_path / "r.json").write_text(report.formats.json.decode(), encoding)
    reopened = reportgen.evaluate(tmp_path / "r.json").evaluation
    assert reopened == report.evaluation


@pytest.mark.parametrize(
    "damage",
    [
        lambda report: report["models"][1]["metrics"].pop("roc_auc"),
        lambda report: report["models"][0]["confusion"].pop(),
        lambda report: report["models"][0]["metrics"]["f1"].update(value="nan"),
        lambda report: report["verdict"].update(reference="nobody"),
        lambda report: report["presentation"].update(lang="xx"),
        lambda report: report.update(created="yesterday"),
        lambda report: report.update(classes=[]),
    ],
)
def test_a_saved_report_that_does_not_hang_together_is_bad_input(tmp_path, damage):
    stored = json.loads(reportgen.evaluate(*CANCER).formats.json)
    damage(stored)
    (tmp_path / "r.json").write_text(json.dumps(stored))
    done = run("r.json", "-o", "out", cwd=tmp_path)
    assert (done.returncode, "damaged" in done.stderr, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.parametrize(("name", "code"), [("SIGTERM", 143), ("SIGINT", 130)])
def test_a_signal_at_the_first_fork_ends_the_run(tmp_path, name, code):
    start = (
        f"import os, signal; os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.{name})); "
        "from reportgen.cli import main; main()"
    )
    command = [sys.executable, "-c", start, CANCER[0], "--history", "runs"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (code, b"", [])


def test_no_temporary_file_is_left(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    assert run(CANCER[0], "--lang", "zh", "--brief", cwd=tmp_path, env={"TMPDIR": str(scratch)}).returncode == 0
    assert list(scratch.iterdir()) == []
