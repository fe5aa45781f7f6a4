"""In a zip of the repository, the links in ued/ have become text files. Their folders are then named directly."""

from pathlib import Path

from setuptools import find_packages, setup

packages, folders = find_packages(include=["ued", "ued.*"]), {}
for name in ("benchmarks", "levels", "students", "teachers"):
    if not Path("ued", name).is_dir():
        folders[f"ued.{name}"] = name
        packages += [f"ued.{package}" for package in find_packages(include=[name, f"{name}.*"])]

setup(packages=packages, package_dir=folders)
