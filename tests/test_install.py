"""The package as users get it. Dependencies come from the running environment, so nothing is downloaded."""

import os
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT, TINY

PIP = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def not_ours(folder, names):
    patterns = [".*", "__pycache__", "*.egg-info", *["runs"] * (folder == str(ROOT))]
    return shutil.ignore_patterns(*patterns)(folder, names)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_trains_beside_a_users_own_teachers_py(tmp_path, source):
    project, site, work = tmp_path / "project", tmp_path / "site", tmp_path / "work"
    shutil.copytree(ROOT, project, symlinks=True, ignore=not_ours)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", cwd=project)  # builds the wheel from the sdist
        (requirement,) = project.glob("dist/*.whl")
    else:
        run("git", "init", cwd=project)
        run("git", "add", ".", cwd=project)
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "test", cwd=project)
        requirement = f"git+{project.as_uri()}"
    run(*PIP, "--target", site, requirement)
    shutil.rmtree(project)
    assert {path.name for path in site.iterdir() if not path.name.endswith(".dist-info")} == {"bin", "ued"}

    work.mkdir()
    shutil.copy(ROOT / "examples" / "frontier_teacher.py", work / "teachers.py")
    (work / "levels.py").write_text("raise SystemExit('the user\\'s levels.py was imported')")
    options = {"cwd": work, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert run(sys.executable, "-c", "import ued.teachers as t; print(t.__file__)", **options).startswith(str(site))
    mixture = "teacher.teachers=[teachers.py:Frontier, plr]"
    run(sys.executable, "-m", "ued", "train", *TINY, "teacher.name=mixture", mixture, "--out", "run", **options)
    assert (work / "run" / "student.safetensors").exists()
    assert (site / "ued" / "students" / "pretrained" / "student.safetensors").exists()
    misspelt = subprocess.run([site / "bin" / "ued", "train", "sead=1"], capture_output=True, text=True, **options)
    assert misspelt.returncode == 2 and "Did you mean 'seed'?" in misspelt.stderr
