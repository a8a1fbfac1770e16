"""Whole processes, timed."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

REPORTGEN = str(Path(sys.executable).with_name("reportgen"))
# Users have compiled bytecode, and their own processor's BLAS kernels.
_UNSET = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float
    """The peak resident memory of the largest process."""


def once(command: list[str], environment: dict[str, str] | None = None) -> Timing:
    environment = {name: value for name, value in os.environ.items() if name not in _UNSET} | (environment or {})
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=said, stderr=said)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            said.seek(0)
            raise SystemExit(f"{command} failed:\n{said.read().decode()[-2000:]}")
    return Timing(seconds, usage.ru_maxrss * 1024 / 1e9)


def median(timings: list[Timing]) -> Timing:
    return Timing(statistics.median(t.seconds for t in timings), max(t.gigabytes for t in timings))


def in_own_process(expression: str) -> str:
    """The text of an expression over this folder's modules. A child starts with its parent's peak memory as its own."""
    code = f"import cases, inputs; print({expression})"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=Path(__file__).parent, stdout=subprocess.PIPE, text=True, check=True
    )
    return done.stdout.strip()


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
