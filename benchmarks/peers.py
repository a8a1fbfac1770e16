"""reportgen beside two peers, each in its own environment, as whole processes taking turns on the same files.

python benchmarks/peers.py [ROWS...]
"""

import subprocess
import sys
from pathlib import Path

from timing import REPORTGEN, in_own_process, median, once, print_row

HERE = Path(__file__).resolve().parent
PEERS = {
    "sklearn_evaluation": ["sklearn-evaluation==0.12.2", "six", "mistune==0.8.4"],
    "evidently": ["evidently==0.7.23", "pandas<3"],
}
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "PLOOMBER_STATS_ENABLED": "false", "PLOOMBER_VERSION_CHECK_DISABLED": "1"}


def peer_python(name: str) -> str:
    folder = HERE / ".work" / f"venv-{name}"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *PEERS[name]], check=True)
        (folder / "ready").touch()
    return str(folder / "bin" / "python")


def commands(path: str, rows: int) -> list[list[str]]:
    """Evidently takes minutes on more than a million rows, so it is left out there."""
    names = list(PEERS)[: 2 if rows <= 10**6 else 1]
    peers = [[peer_python(name), str(HERE / "peer_reports" / f"with_{name}.py"), path] for name in names]
    return [[REPORTGEN, path], [REPORTGEN, path, "--brief"], [REPORTGEN, path, "-o", "report.html"], *peers]


def main(sizes: list[int]) -> None:
    print_row("Rows", "HTML, PDF, JSON", "With `--brief`", "HTML", "Peak memory", "sklearn-evaluation", "Evidently")
    print_row(*["--:"] * 7)
    for command in commands(in_own_process("inputs.binary_csv(1000)"), 1000):
        once(command, NO_TELEMETRY)
    for rows in sizes:
        contenders = commands(in_own_process(f"inputs.binary_csv({rows})"), rows)
        rounds = [[once(command, NO_TELEMETRY) for command in contenders] for _ in range(11 if rows <= 10**6 else 3)]
        timings = [median(list(own)) for own in zip(*rounds, strict=True)]
        ours = [f"{own.seconds:.2f} s ({timings[3].seconds / own.seconds:.2f}×)" for own in timings[:3]]
        theirs = [f"{peer.seconds:.2f} s" for peer in timings[3:]]
        print_row(f"{rows:,}", *ours, f"{timings[0].gigabytes:.2f} GB", *[*theirs, ""][:2])


if __name__ == "__main__":
    main([int(float(rows)) for rows in sys.argv[1:]] or [10**3, 10**6, 10**7])
