"""Print a pip constraint for each dependency, at the lowest version that pyproject.toml allows."""

import tomllib
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [requirement for listed in project["optional-dependencies"].values() for requirement in listed]
    print("\n".join(r.replace(">=", "==") for r in project["dependencies"] + extras if ">=" in r))
