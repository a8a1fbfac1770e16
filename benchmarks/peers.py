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


def commands(path: str) -> list[list[str]]:
    peers = [[peer_python(name), str(HERE / "peer_reports" / f"with_{name}.py"), path] for name in PEERS]
    return [[REPORTGEN, path, "-o", "report.html"], [REPORTGEN, path], *peers]


def main(sizes: list[int]) -> None:
    print_row("Rows", "HTML", "HTML, PDF, JSON", "Peak memory", "sklearn-evaluation", "Evidently")
    print_row(*["--:"] * 6)
    for command in commands(in_own_process("inputs.binary_csv(1000)")):
        once(command, NO_TELEMETRY)
    for rows in sizes:
        contenders = commands(in_own_process(f"inputs.binary_csv({rows})"))
        rounds = [[once(command, NO_TELEMETRY) for command in contenders] for _ in range(5 if rows <= 10**6 else 3)]
        html, everything, *peers = (median(list(timings)) for timings in zip(*rounds, strict=True))
        theirs = [
            f"{peer.seconds:.2f} s ({peer.seconds / html.seconds:.1f}×, {peer.seconds / everything.seconds:.1f}×)"
            for peer in peers
        ]
        print_row(
            f"{rows:,}",
            f"{html.seconds:.2f} s",
            f"{everything.seconds:.2f} s",
            f"{everything.gigabytes:.2f} GB",
            *theirs,
        )


if __name__ == "__main__":
    main([int(float(rows)) for rows in sys.argv[1:]] or [10**3, 10**6, 10**7])
