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
OFFLINE = "--no-deps", "--no-build-isolation", "--no-index"
DATA = {"menace_gym/games/quarto/book.npz", "menace_app/web/static/app.js"}


def python(*words, **settings):
    done = subprocess.run(
        [sys.executable, *map(str, words)], capture_output=True, text=True, **settings
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(site, *sources):
    python("-m", "pip", "install", *OFFLINE, "--no-compile", "--target", site, *sources)
    return {file.relative_to(site).as_posix() for file in site.rglob("*")}


def test_an_installed_agent_is_compared_outside_the_checkout(tmp_path):
    package, site = tmp_path / "package", tmp_path / "site"
    package.mkdir()
    (package / "pyproject.toml").write_text(PROJECT)
    (package / "carlo.py").write_bytes((ROOT / "examples/monte_carlo.py").read_bytes())
    python("-m", "pip", "wheel", *OFFLINE, "--wheel-dir", tmp_path, ROOT)
    assert install(site, *tmp_path.glob("*.whl"), package) >= DATA
    assert not {"agents", "benchmarks"} & {path.name for path in site.iterdir()}

    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = "from importlib.util import find_spec; print(find_spec('menace_bench').origin)"
    assert python("-c", where, **there).startswith(str(site))
    assert "Report:" in python(site / "bin/menace-gym", *COMPARE.split(), **there)
    assert '"carlo,rate=0.5",random' in (tmp_path / "out/summary.csv").read_text()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_it_installs_from_git_with_its_data(tmp_path):
    assert install(tmp_path, f"git+{ROOT.as_uri()}") >= DATA
    assert (tmp_path / "bin/menace-gym").is_file()
