import logging

import pytest


@pytest.fixture(autouse=True)
def no_complaints_from_the_renderers(caplog):
    """WeasyPrint and Matplotlib log what they cannot do, where other libraries would warn."""
    yield
    complaints = [
        record.getMessage()
        for record in caplog.get_records("call")
        if record.levelno >= logging.WARNING
        and record.name.startswith(("weasyprint", "matplotlib", "fontTools"))
        and "building the font cache" not in record.getMessage()
    ]
    assert complaints == []
