"""One teacher's results on a benchmark, seed by seed, in a file that is small enough to ship or to publish."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from ued.benchmarks.protocols import BenchmarkProtocol, find_protocol
from ued.benchmarks.summary import SHARES
from ued.core import InputError
from ued.core.errors import unknown
from ued.io.formats import DamagedError, read_side_file, read_versioned, versioned
from ued.runs.folder import Run
from ued.runs.results import title_of

Record = dict[str, Any]
SHIPPED = "baselines:"  # as in baselines:skills, and baselines:skills/plr
SIGNATURE = '"protocol_version":'
_FOLDERS = re.compile(r"^/.*/")
_LARGEST = 2**24  # bytes


class _Part(BaseModel):
    """Checks what a comparison reads, and keeps the rest."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False, strict=True)


class _Named(_Part):
    name: str


class _Config(_Part):
    label: Annotated[str, Field(min_length=1, max_length=200)]
    steps: PositiveInt
    levels: _Named
    teacher: _Named
    student: dict[str, Any]


class _Row(_Part):
    __pydantic_extra__: dict[str, float]
    steps: PositiveInt
    learned_steps: int


class _Summary(_Part):
    __pydantic_extra__: dict[str, float | list[float] | None]
    episodes: PositiveInt
    tasks: dict[str, Annotated[float, Field(ge=0, le=1)]] = {}


class _Evaluation(_Part):
    suite: str
    headline: str
    calendar: str
    character: str
    rules: int
    summary: _Summary

    @model_validator(mode="after")
    def has_its_headline(self) -> Self:
        if self.headline in SHARES or not isinstance(self.summary.model_dump().get(self.headline), float):
            raise ValueError(f"its summary has no mean '{self.headline}'")
        return self


class _Seed(_Part):
    seed: int
    metrics: Annotated[list[_Row], Field(min_length=1)]
    evaluations: dict[str, _Evaluation]


class _Record(_Part):
    protocol: str
    protocol_version: int
    config: _Config
    runs: Annotated[list[_Seed], Field(min_length=2)]


class RecordedRun(Run):
    """It has a config, curves and summaries, but no folder, so all else reads as in a run that lacks those files."""

    def __init__(self, file: Path, record: Mapping[str, Any], seed: Mapping[str, Any], is_shipped: bool) -> None:
        super().__init__(file / f"{file.stem}-seed{seed['seed']}")
        self.file = file.absolute()
        self.is_shipped = is_shipped
        self.benchmark = f"{record['protocol']} version {record['protocol_version']}"
        self._config: dict[str, Any] = record["config"] | {"seed": seed["seed"]}
        self._seed = seed

    @property
    def config(self) -> dict[str, Any]:
        return dict(self._config)

    @property
    def metrics(self) -> list[dict[str, Any]]:
        return list(self._seed["metrics"])

    @property
    def evaluations(self) -> dict[str, dict[str, Any]]:
        return dict(self._seed["evaluations"])


def without_folders(value: Any) -> Any:
    """A file that is published says nothing of its author's disk."""
    if isinstance(value, Mapping):
        return {key: without_folders(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_folders, value))
    return _FOLDERS.sub("", value) if isinstance(value, str) else value


def _summed_up(evaluation: Mapping[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in evaluation.items() if key not in ("games", "random", "snapshots")}
    summary = {key: value for key, value in evaluation["summary"].items() if key not in ("ends", "causes")}
    return kept | {"summary": summary}


def _seed_of(run: Run, games: Mapping[str, int]) -> dict[str, Any]:
    """Of the evaluations it takes the protocol's, since a user may have saved others beside them."""
    config = run.config
    curve = f"{config['eval']['curve_suite']}/"
    rows = [
        {name: value for name, value in row.items() if name in ("steps", "learned_steps") or name.startswith(curve)}
        for row in run.metrics
        if any(name.startswith(curve) for name in row)
    ]
    evaluations = {
        title_of(each): _summed_up(each)
        for each in run.evaluations.values()
        if each["summary"]["episodes"] == games.get(title_of(each)) and each["rules"] == config["rules"]
    }
    return {"seed": config["seed"], "metrics": rows, "evaluations": evaluations}


def record_of(protocol: BenchmarkProtocol, runs: Sequence[Run], teacher: Mapping[str, Any]) -> Record:
    """`teacher` holds its keys as they were given. It has whichever forms the runs have played."""
    start = read_side_file("provenance", runs[0].provenance_file).get("starts", [{}])[0]
    config = {key: value for key, value in runs[0].config.items() if key != "seed"}
    record = {
        "protocol": protocol.name,
        "protocol_version": protocol.version,
        "teacher": teacher,
        "processor": start.get("hardware", {}).get("processor"),
        "config": without_folders(config),
        "runs": [_seed_of(run, {**protocol.test_suites, **protocol.validation_suites}) for run in runs],
    }
    return versioned("benchmark", record)


def read_record(file: Path) -> Record:
    if file.stat().st_size > _LARGEST:
        raise InputError(f"{file} is not a benchmark's results.json: it is larger than {_LARGEST // 2**20} MB")
    try:
        _Record.model_validate(record := read_versioned("benchmark", file))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DamagedError(f"{file} is not a benchmark's results.json: {place}: {first['msg'].lower()}") from None
    return record


def runs_in_record(file: Path, suites: Sequence[str] | None = None, is_shipped: bool = False) -> list[Run]:
    """With their results on these suites, or on all."""
    record = read_record(file)
    for seed in record["runs"]:
        played = seed["evaluations"]
        seed["evaluations"] = {suite: played[suite] for suite in suites or played if suite in played}
    return [RecordedRun(file, record, seed, is_shipped) for seed in record["runs"]]


def baselines_of(protocol: BenchmarkProtocol, names: Sequence[str] = (), also: Sequence[str] = ()) -> list[Run]:
    """With their results on the suites of that form, and on any of `also` that they have played."""
    files = protocol.baseline_files()
    for name in set(names) - files.keys():
        raise unknown(f"baseline of {protocol.name}", name, files)
    suites = [*protocol.suites, *also]
    return [run for name in names or files for run in runs_in_record(files[name], suites, is_shipped=True)]


def names_baselines(source: str | os.PathLike[str]) -> bool:
    return os.fspath(source).lower().startswith(SHIPPED)


def _named_by(source: str) -> tuple[BenchmarkProtocol, list[str]]:
    benchmark, _, listed = source.lower().removeprefix(SHIPPED).partition("/")
    return find_protocol(benchmark), [name.strip() for name in listed.split(",") if name.strip()]


def baselines_named(sources: Sequence[str], beside: Sequence[Run]) -> dict[str, list[Run]]:
    """Each also brings its results on the suites that another names, or that the runs `beside` them have played."""
    named = {source: _named_by(source) for source in sources}
    suites = [suite for protocol, _ in named.values() for suite in protocol.suites]
    suites += [suite for run in beside for suite in run.evaluations]
    return {source: baselines_of(protocol, names, suites) for source, (protocol, names) in named.items()}
