"""The package as pip installs it, away from the checkout, beside a small package of agents."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "carlo"
version = "1.0"
entry-points."menace_gym.agents" = { carlo = "carlo:MonteCarlo" }
"""
COMPARE = "compare --agent carlo,rate=0.5 --games 5 --seeds 1 --jobs 1 --opponent random --out out"


def python(*words, **settings):
    done = subprocess.run(
        [sys.executable, *map(str, words)], capture_output=True, text=True, **settings
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_compare_runs_an_installed_agent_outside_the_checkout(source, tmp_path):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    package, site = tmp_path / "package", tmp_path / "site"
    package.mkdir()
    (package / "pyproject.toml").write_text(PROJECT)
    (package / "carlo.py").write_bytes((ROOT / "examples/monte_carlo.py").read_bytes())
    offline = "--no-deps", "--no-build-isolation", "--no-index"
    ours = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        python("-m", "pip", "wheel", *offline, "--wheel-dir", tmp_path, ROOT)
        ours = next(tmp_path.glob("*.whl"))
    python("-m", "pip", "install", *offline, "--target", site, ours, package)

    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert python("-c", "import menace_bench; print(menace_bench.__file__)", **there).startswith(
        str(site)
    )
    assert "Report:" in python(site / "bin/menace-gym", *COMPARE.split(), **there)
    assert '"carlo,rate=0.5",random' in (tmp_path / "out/summary.csv").read_text()
    assert not {"agents", "benchmarks"} & {path.name for path in site.iterdir()}
    for data in ("menace_gym/games/quarto/book.npz", "menace_app/web/static/app.js"):
        assert (site / data).is_file()
