"""When and with what a report was made."""

import os
import platform
from datetime import UTC, datetime

import numpy as np
import scipy

from reportgen import __version__
from reportgen.errors import InputError


def created() -> str:
    """Now, or SOURCE_DATE_EPOCH for repeatable bytes."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except ValueError, OverflowError, OSError:
        raise InputError(f"SOURCE_DATE_EPOCH is {epoch!r}, which is not a number of seconds since 1970.") from None
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def versions() -> dict[str, str]:
    return {
        "reportgen": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "scipy": scipy.__version__,
    }
