import re
from string import Formatter
from typing import get_args

import pytest

from reportgen.language.catalogue import catalogue
from reportgen.language.voice import UNITS, Words
from reportgen.results import Design
from reportgen.tasks import TASKS
from tests.support import ROOT

ENGLISH = catalogue("en")


def placeholders(entry):
    return {name for _, name, _, _ in Formatter().parse(entry) if name} - set(UNITS)


def test_chinese_has_the_same_keys_and_placeholders():
    chinese = catalogue("zh")
    assert {key: placeholders(entry) for key, entry in chinese.items()} == {
        key: placeholders(entry) for key, entry in ENGLISH.items()
    }


def test_every_metric_and_interval_method_is_explained():
    for metric in (metric for task in TASKS.values() for metric in task.suite):
        assert {f"{metric.text_key}.{part}" for part in ("name", "asks", "means", "trap")} <= set(ENGLISH)
        assert {f"interval_methods.{method}" for method in (metric.interval.methods if metric.interval else ())} <= set(
            ENGLISH
        )


@pytest.mark.parametrize(
    ("pattern", "table"),
    [
        (r'(?:Undefined\(|reason=)"(\w+)"', "reasons"),
        (r'\bNote\(\s*"(\w+)"', "notes"),
        (r'Finding\(\s*"(\w+)"', "findings"),
    ],
)
def test_every_code_in_the_source_has_its_sentence(pattern, table):
    source = "".join(path.read_text("utf-8") for path in (ROOT / "reportgen").rglob("*.py"))
    codes = set(re.findall(pattern, source))
    assert len(codes) > 5
    assert {code for code in codes if not {f"{table}.{code}", f"{table}.{code}.other"} & set(ENGLISH)} == set()


def test_every_design_is_described():
    assert {f"designs.{design}.text" for design in get_args(Design)} <= set(ENGLISH)


def test_chinese_is_spaced_at_the_seams_but_not_inside_users_text():
    assert Words("zh")("verdict.alone.plain", model="A类", metric="查全率", value="0.9") == "A类的查全率为 0.9"
