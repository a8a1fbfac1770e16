import shutil
import subprocess
import sys
import zipfile

from tests.support import CANCER, ROOT


def test_the_wheel_does_the_main_job_outside_the_checkout(tmp_path):
    source, site, work = (tmp_path / name for name in ("source", "site", "work"))
    for name in ("reportgen", "templates"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=source, check=True, capture_output=True)
    (wheel,) = (source / "dist").glob("model_reportgen-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert "reportgen = reportgen.cli:main" in next(site.glob("*.dist-info/entry_points.txt")).read_text()

    work.mkdir()
    # -S leaves out the editable install's hook, so that nothing can come from the checkout.
    paths = [str(site), *(path for path in sys.path if "site-packages" in path or "dist-packages" in path)]
    command = f"import sys; sys.path[:0] = {paths!r}; from reportgen.cli import main; main()"
    subprocess.run([sys.executable, "-S", "-c", command, *CANCER], cwd=work, check=True, capture_output=True)
    assert sorted(path.suffix for path in work.iterdir()) == [".html", ".json", ".pdf"]
