"""The HTML in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from sklearn.metrics import confusion_matrix, f1_score

import reportgen
from tests.support import HOSTILE, SCENARIOS, binary


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        launched = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report, and fails the test if the page asks for anything or logs anything."""
    noise, pages = [], []

    def opened(report, width=1280, **how):
        (path,) = report.save(tmp_path / "report.html")
        assert path.stat().st_size < 1_000_000
        pages.append(page := browser.new_page(viewport={"width": width, "height": 900}, offline=True, **how))
        page.on(
            "request", lambda request: request.url.startswith(("data:", path.as_uri())) or noise.append(request.url)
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
    return page.locator(f"#explorer output[name={name}]").inner_text()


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
    cells = [int(readout(page, name)) for name in ("tn", "fp", "fn", "tp")]
    assert cells == confusion_matrix(truth, scores >= threshold).ravel().tolist()
    assert float(readout(page, "f1")) == pytest.approx(f1_score(truth, scores >= threshold), abs=5.1e-4)
    diagonal = page.evaluate("document.querySelector('#roc-diagonal path').getBBox().height")
    assert float(ring.get_attribute("cy")) - page.evaluate(
        "document.querySelector('#roc-diagonal path').getBBox().y"
    ) == pytest.approx((1 - cells[3] / truth.sum()) * diagonal, abs=0.2)
    assert ring.bounding_box()["x"] > before["x"]


def test_the_cost_ratio_picks_the_cheapest_threshold(visit):
    truth, scores = binary()
    page = visit(reportgen.evaluate(truth, scores))
    page.focus("input[name=ratio]")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert readout(page, "cost") == "5"
    least = min(((scores >= t) & (truth == 0)).sum() + 5 * ((scores < t) & (truth == 1)).sum() for t in scores)
    assert int(readout(page, "fp")) + 5 * int(readout(page, "fn")) == least


def test_explanations_fold_and_the_contents_stay_in_view(visit):
    page = visit(SCENARIOS["two models"]())
    page.focus("#fold")
    page.keyboard.press("Enter")
    assert page.locator("details[open]").count() == 0
    page.click("nav a[href='#odds']")
    assert 0 <= page.locator("#odds h2").bounding_box()["y"] < 100
    assert page.locator("nav").bounding_box()["y"] == 0


def test_the_page_is_complete_without_its_script(visit):
    page = visit(SCENARIOS["two models"](), java_script_enabled=False)
    assert not page.locator("#explorer").is_visible()
    assert not page.locator("#fold").is_visible()
    assert page.locator("#explain-recall p").is_visible()


@pytest.mark.parametrize("scenario", ["twelve models", "forty slices", "a hundred classes", "large regression"])
def test_it_fits_a_phone_and_every_figure_says_what_it_shows(visit, scenario):
    page = visit(SCENARIOS[scenario](), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    labels = page.eval_on_selector_all("figure svg", "all => all.map(svg => svg.getAttribute('aria-label'))")
    assert len(labels) >= 3
    assert all(len(label) > 20 for label in labels)
    ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
    assert len(ids) == len(set(ids))


def test_users_text_stays_text(visit):
    page = visit(SCENARIOS["hostile text"]())
    assert page.title() == HOSTILE[0]
    assert page.locator("script").count() == 1
    assert page.locator("#explorer option").all_text_contents().count(HOSTILE[0]) == 1
    drawn = page.locator("#figure-headlines text").all_text_contents()
    assert set(HOSTILE) <= set(drawn)
