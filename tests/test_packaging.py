"""Installed from a wheel or a git URL, the main job runs outside the checkout."""

import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.commands import run_json

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]


def test_every_subpackage_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("noisefilter/**/__init__.py")}
    assert set(listed) == found | {"noisefilter.flows", "noisefilter.tasks"}


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo(tmp_path, route):
    source, environment = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    if route == "wheel":
        subprocess.run([*UV, "build", "--wheel", source, "--out-dir", tmp_path], check=True)
        (requirement,) = tmp_path.glob("*.whl")
        top_level = {name.split("/")[0] for name in zipfile.ZipFile(requirement).namelist()}
        assert {name for name in top_level if not name.endswith(".dist-info")} == {"noisefilter"}
    else:
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init"], ["add", "."], ["commit", "--message", "Snapshot"]):
            subprocess.run([*git, *step], check=True, capture_output=True)
        requirement = f"noisefilter @ git+{source.as_uri()}"

    subprocess.run([*UV, "venv", "--python", sys.executable, environment], check=True)
    install = ["pip", "install", "--python", environment, "--constraint", ROOT / "requirements.lock", requirement]
    subprocess.run([*UV, *install], check=True)
    shutil.rmtree(source)
    assert run_json("demo", cwd=tmp_path, command=[environment / "bin" / "noisefilter"])["status"] == "completed"
