import re
import textwrap
from pathlib import Path

from tests.reading.support import load_text

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "input.md"


def test_the_layouts_in_the_manual_are_read_as_it_says() -> None:
    examples = dict(re.findall(r"\*\*(.+?)\.?\*\*.*\n(?:\w.*\n)?\n((?:    .+\n)+)", MANUAL.read_text(encoding="utf-8")))
    needs_another_file = ("A submission", "Costs")
    tasks = [load_text(textwrap.dedent(text)).task for name, text in examples.items() if name not in needs_another_file]
    assert tasks == [
        *["binary"] * 3,
        *["multiclass"] * 2,
        "binary",
        "multilabel",
        "regression",
        *["binary"] * 2,
        "benchmark",
    ]
