import json

import pytest

import reportgen
from tests.support import binary_file, run


def test_paths_are_relative_to_the_file_and_flags_win(tmp_path):
    (job := tmp_path / "job").mkdir()
    binary_file(job / "p.csv")
    (job / "c.toml").write_text(
        'files = ["*.csv"]\noutput = "out/r.json"\nhistory = "runs"\nthreshold = 0.3\ncost-fn = 4\n'
        'require = ["recall > 0"]\n[meta]\nteam = "risk"\n'
    )
    assert run("--config", "job/c.toml", "--threshold", "0", cwd=tmp_path).returncode == 0
    report = json.loads((job / "out" / "r.json").read_bytes())
    assert (report["settings"]["threshold"], report["settings"]["cost_fn"]) == (0, 4)
    assert report["presentation"]["meta"] == {"team": "risk"}
    assert len(list((job / "runs").iterdir())) == 1
    assert reportgen.evaluate(config=job / "c.toml").evaluation.settings.threshold == 0.3


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("treshold = 0.3", "'treshold'. Did you mean 'threshold'"),
        ("beta = ", "not valid TOML"),
        ("beta = [1]", "--beta"),
        ("truth = ['a', 'b']", "--truth"),
    ],
)
def test_a_faulty_config_is_named(tmp_path, text, says):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(reportgen.InputError, match=says):
        reportgen.evaluate(binary_file(tmp_path / "p.csv"), config=tmp_path / "c.toml")
