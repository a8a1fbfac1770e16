from unittest import mock
from xml.etree import ElementTree

import jinja2
import pytest
from markdown_it import MarkdownIt

import reportgen
from reportgen.render import pages
from tests.support import CANCER, HOSTILE, SCENARIOS, binary, long_name


def test_junit_has_a_case_for_each_gate(tmp_path):
    rules = ["roc_auc >= 0.97", "f1 >= previous"]
    report = reportgen.evaluate(*CANCER, require=rules, history=tmp_path)
    (suite,) = ElementTree.fromstring(report.formats.render(".xml"))
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["4", "1", "2"]
    (failed,) = suite.findall("testcase[failure]")
    assert (failed.get("classname"), failed.get("name")) == ("tree", rules[0])
    assert failed[0].get("message") == "0.95 against 0.97"
    # GitLab shows the text alone.
    assert failed[0].text == "Gate failed: roc_auc >= 0.97, for tree: 0.95 against 0.97"


def test_junit_without_gates_still_has_a_case_for_jenkins():
    (suite,) = ElementTree.fromstring(reportgen.evaluate(*CANCER).formats.render(".xml"))
    assert (suite.get("tests"), suite.get("failures"), len(suite.findall("testcase"))) == ("1", "0", 1)


def test_users_text_stays_text_in_markdown_and_xml():
    report = SCENARIOS["hostile text"]()
    cases = ElementTree.fromstring(report.formats.render(".xml")).iter("testcase")
    assert [case.get("classname") for case in cases] == HOSTILE
    html = MarkdownIt("commonmark").enable("table").render(report.formats.render(".md").decode())
    page = ElementTree.fromstring(f"<page>{html}</page>")
    assert {row[0].text for row in page.find("table/tbody")} >= set(HOSTILE)
    assert {element.tag for element in page.iter()} <= {"page", "h3", "p", "strong", "ul", "li"} | {
        *("table", "thead", "tbody", "tr", "th", "td")
    }


def test_the_markdown_of_200_models_fits_a_github_comment_and_keeps_the_best_and_the_baseline():
    truth, _ = binary(120)
    scores = {long_name(k)[:55] + str(k): binary(120, 0.5 + k / 100, k)[1] > 0.5 for k in range(200)}
    report = reportgen.evaluate(truth, scores, cost_fn=5, baseline=next(iter(scores)), require="f1 > 0.5")
    text = report.formats.render(".md").decode()
    assert 40_000 < len(text) <= 65_536
    assert "each list stops at" in text
    for name in (report.evaluation.verdict.leader, next(iter(scores))):
        assert f"| {name} |" in text.replace("\\_", "_")
    assert b"each list stops at" not in reportgen.evaluate(*CANCER).formats.render(".md")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("a\x1b[31m\x02\n\u202e\\b", "a\\x1b[31m\\x02\\n\\u202e\\b"),
        # JSON needs no escape for these.
        ("a\x7fb", "a\\x7fb"),
        ("é\x9bb", "é\\x9bb"),
    ],
)
def test_control_codes_are_spelt_out_everywhere_but_in_the_json(name, shown):
    report = reportgen.evaluate(*binary(), name=name, require="f1 > 0")
    assert report.models[0].name == name
    case = ElementTree.fromstring(report.formats.render(".xml")).find(".//testcase")
    assert case.get("classname") == shown


def test_templates_can_replace_a_partial_the_css_and_a_sentence_and_add_a_logo(tmp_path):
    files = {
        "sections/methods.html": "<p>Signed off for {{ e.models[0].name }}</p>",
        "css/custom.css": "h1 { color: teal }",
        "locales/en.toml": 'title = "Acme review"',
        "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    html = reportgen.evaluate(CANCER[0], templates=tmp_path).formats.render(".html").decode()
    for expected in ("Signed off for logistic", "color: teal", "<h1>Acme review", 'class="logo" src="data:image/svg'):
        assert expected in html


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("summary.md", "{% if %}", r"summary\.md, line 1"),
        ("summary.md", "{{ asset('../secret') }}", "not a file inside"),
        ("summary.md", "{{ t('no.such.key') }}", "no.such.key"),
        ("locales/en.toml", 'title = "{nothing}"', "nothing"),
    ],
)
def test_a_faulty_override_is_named(tmp_path, name, text, says):
    (tmp_path / "secret").write_text("hush")
    (tmp_path / "own" / name).parent.mkdir(parents=True)
    (tmp_path / "own" / name).write_text(text)
    with pytest.raises(reportgen.InputError, match=says):
        reportgen.evaluate(*binary(), templates=tmp_path / "own").formats.render(".md")


def test_only_built_in_templates_are_kept_compiled_and_only_where_python_may_write(tmp_path, monkeypatch):
    def page():
        pages._environment.cache_clear()
        return reportgen.evaluate(*binary(), templates=tmp_path).formats.render(".html")

    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    monkeypatch.setattr("reportgen.render.bytecode._FOLDER", folder := tmp_path / "compiled")
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    (tmp_path / "page.html").write_text("{% extends 'default/page.html' %}{% block footer %}hush{% endblock %}")
    without_folder = page()
    folder.mkdir()
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    assert (page(), list(folder.iterdir())) == (without_folder, [])
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    assert page() == without_folder
    assert len(list(folder.iterdir())) > 10
    assert not any(b"hush" in path.read_bytes() for path in folder.iterdir())
    with mock.patch.object(
        jinja2.Environment, "compile", autospec=True, side_effect=jinja2.Environment.compile
    ) as done:
        assert page() == without_folder
    assert done.call_count == 1
