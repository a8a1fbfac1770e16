"""Tasks and sections fit together, and nothing else asks for a task by name."""

import re
from importlib.util import find_spec
from typing import get_args

from reportgen.language.catalogue import TEMPLATES, catalogue
from reportgen.options import DECLARATIONS, TaskName
from reportgen.results import FindingCode
from reportgen.results import TestId as Id
from reportgen.sections import SECTIONS
from reportgen.tasks import TASKS
from tests.support import ROOT

NAMES = {section.name for section in SECTIONS}


def test_each_task_names_only_sections_options_and_metrics_that_exist():
    assert set(TASKS) == set(get_args(TaskName))
    for task in TASKS.values():
        assert task.sections <= NAMES
        assert task.options <= set(DECLARATIONS)
        assert set(task.headlines) <= set(task.metrics)
        assert not task.has_rows or {metric.section for metric in task.suite} <= task.sections


def test_each_section_test_and_finding_has_its_folder_page_and_words():
    english = set(catalogue("en"))
    for name in NAMES:
        assert find_spec(f"reportgen.sections.{name}")
        assert (TEMPLATES / "sections" / f"{name}.html").is_file()
        assert f"{name}.title" in english
    assert {f"tests.{id}.name" for id in get_args(Id)} <= english
    assert [
        code for code in get_args(FindingCode) if not {f"findings.{code}", f"findings.{code}.other"} & english
    ] == []


def test_only_the_steps_that_decide_the_task_compare_its_name():
    comparison = re.compile(rf"""(?:[=!]=| in) [(\[]?(?:None, )?["'](?:{"|".join(TASKS)})["']""")
    files = [*(ROOT / "reportgen").rglob("*.py"), *TEMPLATES.rglob("*.html"), TEMPLATES / "summary.md"]
    comparing = {path for path in files if comparison.search(path.read_text("utf-8"))}
    assert {path.name for path in comparing if path.parent.name != "roles"} == {"reader.py", "grades.py", "rankings.py"}
