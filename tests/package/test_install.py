"""The package as users get it. Dependencies come from the running environment, so nothing is downloaded."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, TINY
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

pytestmark = pytest.mark.slow

PIP = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def not_ours(folder, names):
    patterns = [".*", "__pycache__", "*.egg-info", *["runs"] * (folder == str(ROOT))]
    return shutil.ignore_patterns(*patterns)(folder, names)


def files_in(package):
    walked = [(Path(folder), names) for folder, _, names in os.walk(package, followlinks=True)]
    return {(at / name).relative_to(package) for at, names in walked for name in names if at.name != "__pycache__"}


def lend_compiled_code(package):
    """numba's cache holds for as long as a source file keeps its time, and takes a minute to fill."""
    for file in files_in(package):
        shutil.copystat(ROOT / "ued" / file, package / file)
        for cached in (ROOT / "ued" / file).parent.glob(f"__pycache__/{file.stem}.*.nb?"):
            (package / file).with_name("__pycache__").mkdir(exist_ok=True)
            shutil.copy(cached, (package / file).with_name("__pycache__"))


@pytest.mark.parametrize("source", ["wheel", "git", "zip"])
def test_an_installed_copy_trains_beside_a_users_own_teachers_py(tmp_path, source):
    project, site, work = tmp_path / "project", tmp_path / "site", tmp_path / "work"
    shutil.copytree(ROOT, project, symlinks=True, ignore=not_ours)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", cwd=project)  # builds the wheel from the sdist
        (requirement,) = project.glob("dist/*.whl")
    elif source == "zip":
        for link in filter(Path.is_symlink, list((project / "ued").iterdir())):  # as a code host's zip holds them
            target = os.readlink(link)
            link.unlink()
            link.write_text(target)
        requirement = shutil.make_archive(str(tmp_path / "project"), "zip", tmp_path, "project")
    else:
        run("git", "init", cwd=project)
        run("git", "add", ".", cwd=project)
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "test", cwd=project)
        requirement = f"git+{project.as_uri()}"
    run(*PIP, "--no-compile", "--target", site, requirement)
    shutil.rmtree(project)
    assert {path.name for path in site.iterdir() if not path.name.endswith(".dist-info")} == {"bin", "ued"}

    assert files_in(site / "ued") == files_in(ROOT / "ued")
    if source != "wheel":  # the same files run the same
        return

    lend_compiled_code(site / "ued")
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


def test_versions_that_are_known_to_fail_are_not_allowed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = [*project["dependencies"], *project["optional-dependencies"]["ray"]]
    allowed = {each.name: each.specifier for each in map(Requirement, listed)}
    assert "0.15.2" not in allowed["typer"] and "2.51" not in allowed["ray"]  # no --help; no authentication
    assert "3.14" not in SpecifierSet(project["requires-python"])  # no NLE
