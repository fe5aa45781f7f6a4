"""The trainer's rounds when it clones. A round streams a few shards from disk, so a dataset may be of any size."""

from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from ued.config import Config
from ued.core import InputError
from ued.core.rounds import Round
from ued.core.seeds import stream
from ued.core.stopwatch import Stopwatch
from ued.imitation.sources import open_source
from ued.runs.stored_student import describe_spec
from ued.runs.training_sources import TrainingSources
from ued.students.torch.building import build_network, seeded
from ued.students.torch.cloning import Cloner
from ued.students.torch.devices import pick_device, weights_of

_ROUND_STEPS = 65_536  # shuffled together


class ImitationLoop:
    teacher, refused = None, 0

    def __init__(self, config: Config, space: Any, initial: dict[str, np.ndarray] | None) -> None:
        self.spec = config.world_recipe(space).spec()
        with seeded(rng := stream(config.seed, "student 0")):
            network = build_network(config.make_network, self.spec, initial)
        self._cloner = Cloner(network, config.student, rng, pick_device(config.device))
        self.keys, self._read = list(network.keys), self._cloner.masked.keys(self.spec.observation)
        self.sources, self._seed = TrainingSources(), config.seed
        self.set_aside: list[dict[str, Any]] = []
        self.steps = self.learned_steps = self._pieces_read = 0
        self._pieces: list[tuple[Any, int]] = []
        with ExitStack() as stack:
            for name in config.demonstrations:
                source = stack.enter_context(closing(open_source(name, config.reward.score)))
                self._check(source, config)
                self.sources += source.sources
                self._pieces += [(source, piece) for piece in range(source.pieces)]
            self._open_sources = stack.pop_all()

    def _check(self, source: Any, config: Config) -> None:
        wanted, held = describe_spec(self.spec, self._read), source.spec["observation"]
        if source.action_set != config.actions:
            raise InputError(f"{source.folder} was played with other actions. Set actions={source.action_set}.")
        if lacking := [key for key, kind in wanted["observation"].items() if held.get(key) != kind]:
            raise InputError(
                f"the network reads {lacking}, and {source.folder} holds {list(held)}. "
                "Choose the preset that it was recorded with, or another network."
            )
        if "vitals" in self._read and (names := source.spec.get("features", [])) != wanted.get("features", []):
            raise InputError(f"{source.folder} holds the features {names}, so `features` must name the same")
        if source.spec["actions"] != wanted["actions"]:
            raise InputError(f"{source.folder} has {source.spec['actions']} actions, not {wanted['actions']}")

    @property
    def spent(self) -> int:
        return self.steps

    def run_round(self, budget: int) -> Round:
        watch, parts = Stopwatch(), list[dict[str, np.ndarray]]()
        while len(parts) < len(self._pieces) and sum(len(part["action"]) for part in parts) < _ROUND_STEPS:
            epoch, place = divmod(self._pieces_read, len(self._pieces))
            source, piece = self._pieces[stream(self._seed, f"epoch {epoch}").permutation(len(self._pieces))[place]]
            parts.append(source.read(piece, self._read))
            self._pieces_read += 1
        games = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        if not len(games["action"]):
            raise InputError("the demonstrations hold no step")
        watch.charge("reading")
        steps, losses = self._cloner.learn(games, self.steps, budget)
        self.steps = self.learned_steps = self.steps + steps
        watch.charge("update")
        return Round([], losses, watch.take())

    def weights(self) -> dict[str, np.ndarray]:
        return weights_of(self._cloner.network)

    def levels_in_play(self) -> list[Any]:
        return []

    def close(self) -> None:
        self._open_sources.close()

    def state_dict(self) -> dict[str, Any]:
        return {"cloner": self._cloner.state_dict(), "steps": self.steps, "pieces_read": self._pieces_read}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.steps = self.learned_steps = state["steps"]
        self._cloner.load_state_dict(state["cloner"])
        self._pieces_read = state["pieces_read"]
