import re
import tomllib

import pytest

from reportgen.options import parse_options
from tests.support import ROOT
from tools.make_docs import PAGES


@pytest.mark.parametrize("name", PAGES)
def test_the_generated_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text("utf-8") == PAGES[name](), "Run: make docs"


def test_links_between_the_pages_hold():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), (page.name, link)


def test_the_nightly_config_is_valid():
    example = tomllib.loads(
        re.search(r"```toml\n(.*?)```", (ROOT / "docs" / "nightly.md").read_text("utf-8"), re.DOTALL)[1]
    )
    assert example.pop("files")
    assert parse_options({key.replace("-", "_"): value for key, value in example.items()}).require
