"""A task is the one that was named, with its own goal and rewards."""

import gymnasium
import pytest
from helpers import floor_of

import ued
from ued.levels.minihack.des import CustomTask, load_levels
from ued.levels.minihack.floors import DescentLevel
from ued.levels.minihack.registry import ids_named
from ued.levels.minihack.reward_managers import import_minihack
from ued.nethack.verbs import Verb

pytestmark = pytest.mark.slow

RewardManager = import_minihack().RewardManager
EAST, SOUTH_EAST = 2, 3
ROOM = "minihack.envs.room:MiniHackRoom5x5"


def passage(name="passage", ground="....", foe=None):
    lines = [f"MAZE: \"{name}\", ' '", "GEOMETRY: center, center", "MAP", ground, "ENDMAP"]
    lines += ['REGION: (0,0,3,0), lit, "ordinary"', "BRANCH: (0,0,0,0), (1,0,1,0)"]
    return "\n".join(lines + [f'MONSTER: "{foe}", (1,0), asleep, hostile'] * bool(foe)) + "\n"


def games_of(suite, action, episodes=1):
    class Stubborn:
        action_set = "items"

        def act(self, observation):
            return Verb.DESCEND if observation["mask"][Verb.DESCEND] else action

    return ued.evaluate(Stubborn, suite, episodes=episodes, workers=1)["games"]


def killing(foe):
    events = RewardManager()
    events.add_kill_event(foe)
    return CustomTask(passage(foe=foe), events)


@pytest.fixture
def register(monkeypatch):
    def add(name, **keys):
        monkeypatch.setitem(gymnasium.registry, name, gymnasium.envs.registration.EnvSpec(name, ROOM, kwargs=keys))

    return add


def test_each_version_of_a_task_is_itself_and_none_joins_the_skills(register):
    register("MiniHack-Room-5x5-v3", max_episode_steps=6)
    register("MiniHack-River-Mine-v0")
    assert [games_of(f"MiniHack-Room-5x5-v{version}", Verb.WAIT)[0]["steps"] for version in (0, 3)] == [100, 6]
    assert len(ids_named("minihack-skills")) == 29


def test_a_registered_task_pays_its_own_rewards(register):
    register("MiniHack-Room-Rich-v0", reward_win=7, reward_lose=-2, max_episode_steps=9)
    assert [games_of("MiniHack-Room-Rich-v0", action)[0]["return"] for action in (SOUTH_EAST, Verb.WAIT)] == [7, -2]
    register("MiniHack-Room-Hasty-v0", penalty_time=-1)
    with pytest.raises(ued.InputError, match="penalty_time"):
        games_of("MiniHack-Room-Hasty-v0", EAST)


def test_a_registered_map_takes_events_of_ones_own():
    events = RewardManager()
    events.add_location_event("staircase down", reward=3)
    assert games_of(CustomTask("MiniHack-Room-5x5-v0", events), SOUTH_EAST)[0]["return"] == 3


def test_the_events_of_a_fatal_step_pay_and_win_nothing():
    events = RewardManager()
    events.add_location_event("lava", reward=4)
    (game,) = games_of(CustomTask(passage(ground=".L.."), events), EAST)
    assert (game["end"], game["return"]) == ("died", 4)


def test_a_list_of_tasks_is_a_suite_and_the_undead_can_be_killed():
    assert [game["solved"] for game in games_of([killing("lichen"), killing("gnome zombie")], EAST, 2)] == [True, True]


@pytest.mark.parametrize(
    ("event", "hint"), [("kill: jakcal", "jackal"), ("eat: appel", "apple"), ("wear: rob3", "robe")]
)
def test_a_goal_that_cannot_happen_is_refused(event, hint):
    with pytest.raises(ued.LevelError, match=f"cannot happen.*{hint}"):
        load_levels(f"# ued-event: {{{event}}}\n{passage()}")


def test_each_level_of_a_file_has_the_goal_above_it():
    text = "".join(f"# ued-event: {{kill: {foe}}}\n{passage(foe, foe=foe)}" for foe in ("jackal", "lichen"))
    goals = [[event.messages[0] for event in level.rules.goal.groups[0].events] for level in load_levels(text)]
    assert goals == [["You kill the jackal"], ["You kill the lichen"]]
    below = "".join(f"{passage(foe, foe=foe)}# ued-event: {{kill: {foe}}}\n" for foe in ("jackal", "lichen"))
    with pytest.raises(ued.LevelError, match="could belong to either level"):
        load_levels(below)


def test_exported_floors_read_back_as_the_one_level_that_they_were(tmp_path):
    level = DescentLevel((floor_of("-----", "-@.>-", "-----"),) * 2, depth=4, character="monk", pack=("apple",))
    (tmp_path / "two.des").write_bytes(b"\xef\xbb\xbf" + level.to_des().replace("\n", "\r\n").encode())
    (read,) = load_levels(tmp_path / "two.des")
    assert (read.floors.depth, read.character, read.floors.pack, read.hero) == (
        4,
        level.character,
        level.pack,
        level.hero,
    )
    assert games_of(str(tmp_path / "two.des"), EAST)[0]["steps"] == 6
