"""The HTML in real browsers."""

import shutil

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from sklearn.metrics import confusion_matrix, f1_score

import reportgen
from tests.support import HOSTILE, SCENARIOS, binary


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with sync_playwright() as playwright:
        if request.param == "chromium":
            quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
            launched = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        else:
            path = shutil.which("firefox-esr") or shutil.which("firefox")
            launched = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report, and fails the test if the page asks for anything or logs anything."""
    noise, pages = [], []

    def opened(report, width=1280, **how):
        (path,) = report.save(tmp_path / "report.html")
        assert path.stat().st_size < 3_000_000
        pages.append(page := browser.new_page(viewport={"width": width, "height": 900}, offline=True, **how))
        page.on(
            "request",
            lambda request: request.url.startswith(("data:", "about:", path.as_uri())) or noise.append(request.url),
        )
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda message: noise.append(str(message)))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.context.close()
    assert noise == []


def readout(page, name):
    return page.evaluate("name => explorer.elements[name].value", name)


def counts(page):
    return [int(readout(page, name).replace(",", "")) for name in ("tn", "fp", "fn", "tp")]


def test_the_explorer_follows_the_keyboard_with_the_right_numbers(visit):
    truth, scores = binary()
    scores = scores.round(3)
    page = visit(reportgen.evaluate(truth, scores))
    assert readout(page, "threshold") == "0.5"
    ring = page.locator(".pointer").first
    before = ring.bounding_box()
    page.focus("input[name=stop]")
    for _ in range(12):
        page.keyboard.press("ArrowLeft")
    threshold = float(readout(page, "threshold"))
    assert threshold < 0.5
    cells = counts(page)
    assert cells == confusion_matrix(truth, scores >= threshold).ravel().tolist()
    assert float(readout(page, "f1")) == pytest.approx(f1_score(truth, scores >= threshold), abs=5.1e-4)
    plot = page.locator("[data-plot=roc]").first
    top, height = (float(plot.get_attribute(name)) for name in ("y", "height"))
    recall = 1.015 - 1.03 * (float(ring.get_attribute("cy")) - top) / height
    assert recall == pytest.approx(cells[3] / truth.sum(), abs=1e-3)
    assert ring.bounding_box()["x"] > before["x"]


def test_the_cost_ratio_picks_the_cheapest_threshold(visit):
    truth, scores = binary()
    page = visit(reportgen.evaluate(truth, scores))
    page.focus("input[name=ratio]")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert readout(page, "price") == "5"
    least = min(((scores >= t) & (truth == 0)).sum() + 5 * ((scores < t) & (truth == 1)).sum() for t in scores)
    assert int(readout(page, "fp")) + 5 * int(readout(page, "fn")) == least
    assert float(readout(page, "cost")) == pytest.approx(least / len(truth), rel=5e-3)
    plot, ring = page.locator("#figure-costs [data-plot]"), page.locator("#figure-costs .pointer")
    across = (float(ring.get_attribute("cx")) - float(plot.get_attribute("x"))) / float(plot.get_attribute("width"))
    assert across == pytest.approx(5 * truth.sum() / (5 * truth.sum() + (1 - truth).sum()), abs=1e-3)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_every_threshold_of_the_explorer_can_be_pasted(visit, kind):
    truth, scores = binary()
    scores = (scores**8).astype(kind)
    page = visit(reportgen.evaluate(truth, scores))
    stops = page.evaluate("""[...Array(+explorer.stop.max).keys()].map(at => {
        explorer.stop.value = at;
        explorer.stop.oninput();
        return ["threshold", "tn", "fp", "fn", "tp"].map(name => explorer.elements[name].value);
    })""")
    assert len(stops) > 200
    for threshold, *cells in stops:
        assert list(map(int, cells)) == confusion_matrix(truth, scores >= float(threshold)).ravel().tolist()
    for threshold, *cells in stops[::60]:
        again = reportgen.evaluate(truth, scores, threshold=threshold).models[0]
        assert list(map(int, cells)) == np.ravel(again.confusion).tolist()


def test_a_typed_threshold_reaches_those_of_the_table(visit):
    truth, scores = binary(5000)
    page = visit(report := reportgen.evaluate(truth, scores))
    for threshold in [0.37, *(point.threshold for point in report.models[0].operating_points)]:
        page.fill("input[name=threshold]", str(threshold))
        page.keyboard.press("Enter")
        assert float(readout(page, "threshold")) == threshold
        assert counts(page) == confusion_matrix(truth, scores >= threshold).ravel().tolist()


def test_the_explorer_keeps_its_ratio_and_is_right_after_back(visit):
    page = visit(report := SCENARIOS["two models"]())
    page.focus("input[name=ratio]")
    page.keyboard.press("ArrowRight")
    page.select_option("#explorer select", index=1)
    assert readout(page, "price") == "2"
    page.focus("input[name=ratio]")
    page.keyboard.press("ArrowLeft")
    for index in (0, 1):
        page.select_option("#explorer select", index=index)
    # With this, a browser loads the page anew on Back, which is when it restores a form's controls.
    page.evaluate("addEventListener('unload', () => {})")
    page.goto("about:blank")
    page.go_back()
    assert counts(page) == np.ravel(report[readout(page, "model")].confusion).tolist()


def test_any_model_can_be_set_beside_the_first(visit):
    page = visit(report := SCENARIOS["twelve models"]())
    first, second, *_, last = report.evaluation.choices

    def shown():
        return page.locator("#figure-confusions .whose:visible").all_text_contents()

    assert shown() == [first.name, second.name]
    page.select_option("#costs .chooser select", label=last.name)
    assert shown() == [first.name, last.name]
    assert page.locator("#costs tr[data-model]:visible").first.locator(".name").text_content() == last.name


@pytest.mark.parametrize(
    "scenario", ["two models", "twelve models", "forty slices", "regression", "benchmark", "graded"]
)
def test_axe_finds_no_violation(visit, scenario):
    page = visit(SCENARIOS[scenario](), width=390 if scenario == "two models" else 1280)
    assert [(own["id"], own["nodes"][0]["html"]) for own in Axe().run(page).response["violations"]] == []


def test_explanations_fold_and_the_contents_stay_in_view(visit):
    page = visit(SCENARIOS["two models"]())
    page.focus("#fold")
    page.keyboard.press("Enter")
    assert page.locator("details[open]").count() == 0
    page.click("nav a[href='#odds']")
    assert 0 <= page.locator("#odds h2").bounding_box()["y"] < 100
    assert page.locator("nav").bounding_box()["y"] == 0


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_the_page_is_complete_without_its_script(visit):
    page = visit(SCENARIOS["two models"](), java_script_enabled=False)
    assert not page.locator("#explorer").is_visible()
    assert not page.locator("#fold").is_visible()
    assert page.locator("#explain-recall p").is_visible()


CUT = """[...document.querySelectorAll("main *")].filter(own => {
    const box = own.getBoundingClientRect(), frame = own.ownerSVGElement?.getBoundingClientRect();
    if (!box.width || own.tagName === "option") return false;
    if (frame) {
        const left = own.closest(".again") ? 0 : frame.left - 2;
        return own.tagName === "text" && (box.left < left || box.right > frame.right + 2);
    }
    const spills = own.matches("td, th") && own.scrollWidth > own.clientWidth + 1;
    return spills || box.left < 0 || box.right > innerWidth;
}).map(own => own.outerHTML.slice(0, 200))"""

TYPE_SIZES = """[...document.querySelectorAll("figure svg")].filter(svg => svg.getBoundingClientRect().width)
    .map(svg => 8 * svg.getBoundingClientRect().width / svg.viewBox.baseVal.width)"""


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_nothing_is_cut_on_any_screen_and_every_figure_says_what_it_shows(visit, scenario):
    page = visit(SCENARIOS[scenario]())
    for width in (360, 390, 600, 768, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(CUT) == [], width
        assert min(page.evaluate(TYPE_SIZES)) > 7.5, width
    labels = page.eval_on_selector_all("figure", "all => all.map(own => own.querySelector('svg').ariaLabel)")
    assert len(labels) >= 2
    assert all(len(label) > 20 for label in labels)
    ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
    assert len(ids) == len(set(ids))
    assert set(page.eval_on_selector_all("a", "all => all.map(link => link.hash.slice(1))")) <= set(ids)


def test_users_text_stays_text(visit):
    page = visit(SCENARIOS["hostile text"]())
    assert page.title() == HOSTILE[0]
    assert page.locator("script").count() == 1
    assert page.locator("#explorer option").all_text_contents().count(HOSTILE[0]) == 1
    drawn = page.locator("#figure-headlines text").all_text_contents()
    assert set(HOSTILE) <= set(drawn)


def test_on_a_phone_each_panel_of_a_forest_plot_names_its_rows(visit):
    page = visit(SCENARIOS["two models"]())
    for width, count in ((1280, 2), (390, 6)):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.locator("#figure-headlines text:visible", has_text="logistic").count() == count


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_in_a_notebook_a_link_stays_in_the_report(browser, tmp_path):
    (host := tmp_path / "notebook.html").write_text("<h1>Host</h1>" + SCENARIOS["one model"]()._repr_html_())
    page = browser.new_page(offline=True)
    page.goto(host.as_uri())
    frame = page.frame_locator("iframe")
    frame.locator("nav a[href='#odds']").click()
    expect(frame.locator("#odds h2")).to_be_in_viewport()
    page.context.close()
