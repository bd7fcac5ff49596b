"""The package as pip installs it, away from the checkout, and a small package of agents."""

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
OFFLINE = "--no-deps", "--no-build-isolation", "--no-index"
PACKAGES = [*ROOT.glob("menace_*/"), *ROOT.glob("[ab]*/menace_*/")]


def python(*words, **settings):
    done = subprocess.run(
        [sys.executable, *map(str, words)], capture_output=True, text=True, **settings
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(site, source):
    python("-m", "pip", "install", *OFFLINE, "--no-compile", "--target", site, source)
    return {"cwd": site, "env": os.environ | {"PYTHONPATH": str(site)}}


def files_in(*packages):
    """Code and data alike."""
    return {
        file.relative_to(package.parent)
        for package in packages
        for file in package.rglob("*.*")
        if "__pycache__" not in file.parts
    }


def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path):
    python("-m", "pip", "wheel", *OFFLINE, "--wheel-dir", tmp_path, ROOT)
    site = tmp_path / "site"
    there = install(site, next(tmp_path.glob("*.whl")))
    assert files_in(*(site / package.name for package in PACKAGES)) == files_in(*PACKAGES)
    assert not {"agents", "benchmarks"} & {path.name for path in site.iterdir()}
    where = "import menace_bench; print(menace_bench.__file__)"
    assert python("-c", where, **there).startswith(str(site))
    assert "menace-tuned" in python(site / "bin/menace-gym", "agents", **there)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_it_installs_from_git_with_its_data(tmp_path):
    install(tmp_path, f"git+{ROOT.as_uri()}")
    for file in ("bin/menace-gym", "menace_gym/games/quarto/book.npz"):
        assert (tmp_path / file).is_file()


def test_an_installed_agent_is_compared_by_its_name(tmp_path):
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    (tmp_path / "carlo.py").write_bytes((ROOT / "examples/monte_carlo.py").read_bytes())
    there = install(tmp_path / "site", tmp_path)
    assert "Report:" in python("-m", "menace_app", *COMPARE.split(), **there)
    assert '"carlo,rate=0.5",random' in (tmp_path / "site/out/summary.csv").read_text()
