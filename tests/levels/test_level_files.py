import re
import textwrap

import numpy as np
import pytest
from helpers import TINY, VALID_DES
from PIL import Image

import ued
from ued.levels.minihack.des import LevelFiles, load_levels
from ued.levels.minihack.des.trial import Trial
from ued.nethack.native.compiler import package_folder
from ued.nethack.observe.pictures import as_text, trim

pytestmark = pytest.mark.slow

AS_PEOPLE_SAVE_IT = {
    "another name": VALID_DES.replace("mylevel", "my room #2").encode(),
    "bom": VALID_DES.encode("utf-8-sig"),
    "utf-16": VALID_DES.encode("utf-16"),
    "crlf": VALID_DES.replace("\n", "\r\n").encode(),
    "cr": VALID_DES.replace("\n", "\r").encode(),
    "no final newline": VALID_DES.strip().encode(),
    "trailing comment": VALID_DES.replace("(1,1,1,1)", "(1,1,1,1) # exit").encode(),
    "comment at the end": (VALID_DES + "# caf\u00e9").encode("cp1252"),
    "curly quotes": VALID_DES.replace('"mylevel"', "\u201cmylevel\u201d").encode(),
    "indented": textwrap.indent(VALID_DES, "    ").encode(),
    "spaces after MAP": VALID_DES.replace("MAP\n", "MAP  \n").encode(),
    "tabs": VALID_DES.replace(": ", ":\t").encode(),
}
BAD = {
    "monster": (VALID_DES + 'MONSTER: "jakal", (2,0)\n', "line 9: unknown monster 'jakal'. Did you mean 'jackal'?"),
    "object": (VALID_DES + 'OBJECT: "aple", (2,0)\n', "line 9: unknown object 'aple'. Did you mean 'apple'?"),
    "trap": (VALID_DES + 'TRAP: "spike pit", (2,0)\n', "line 9: unknown trap 'spike pit'. Did you mean 'spiked pit'?"),
    "stairs drawn": (VALID_DES.replace(".....\nEND", "...>.\nEND"), "line 5: '>' in column 4 is not terrain. "
                     "Draw '.' there, and write after ENDMAP: STAIR: (3,1), down"),
    "hero drawn": (VALID_DES.replace("MAP\n.", "MAP\n@", 1), "line 4: '@' in column 1"),
    "digit": (VALID_DES.replace("MAP\n..", "MAP\n.7", 1), "line 4: '7' in column 2"),
    "stairs off the map": (VALID_DES.replace("(4,1)", "(70,20)"), "line 8: (70,20) is outside the 5×2 map"),
    "all lava": (VALID_DES.replace(".....", "LLLLL"), "line 7: the hero cannot be placed"),
    "corridors": (VALID_DES + "RANDOM_CORRIDORS\n", "line 9: RANDOM_CORRIDORS"),
    "off the screen": (VALID_DES.replace("center, center", "(77,2)"), "line 2: this puts part of the map outside"),
    "too large": (VALID_DES.replace(".....\n", ".....\n" * 11), "line 3: this map is 5×22"),
    "syntax": (VALID_DES.replace("STAIR:", "STAIRS:"), "line 8: syntax error"),
    "no ENDMAP": (VALID_DES.replace("ENDMAP\n", ""), "line 6: this is inside a MAP"),
    "empty": ("", "a level needs one MAZE: or LEVEL: line"),
}  # fmt: skip


def test_files_as_people_save_them_load_whole(tmp_path, trial):
    for name, data in AS_PEOPLE_SAVE_IT.items():
        (tmp_path / f"{name}.des").write_bytes(data)
    (tmp_path / "._leftover.des").write_bytes(b"\0\5\26\7")
    levels = load_levels(tmp_path)
    assert len(levels) == len(AS_PEOPLE_SAVE_IT)
    for level in levels:
        assert as_text(trim(trial.reveal(level))) == "@....\n....>", level.name


def test_each_bad_file_gets_its_name_line_and_cause(tmp_path):
    for name, (text, _) in BAD.items():
        (tmp_path / f"{name}.des").write_text(text)
    with pytest.raises(ued.LevelError) as error:
        load_levels(tmp_path)
    for name, (_, cause) in BAD.items():
        assert f"{name}.des: {cause}" in str(error.value)


def test_no_stairs_is_a_warning():
    with pytest.warns(UserWarning, match="can never be won"):
        assert len(load_levels(VALID_DES.replace("STAIR: (4,1), down\n", ""))) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (VALID_DES + "RANDOM_CORRIDORS\n", "crashed"),
        (VALID_DES.replace("center, center", "(75,11)").replace(".....\n", ("." * 76 + "\n") * 5), "hung"),
    ],
    ids=["crash", "hang"],
)
def test_a_crash_or_a_hang_is_caught_in_the_child(text, cause):
    with Trial(patience=2) as trial:
        with pytest.raises(ued.LevelError, match=cause):
            trial.check(text)
        assert as_text(trim(trial.reveal(VALID_DES))) == "@....\n....>"


def test_level_commands(cli, tmp_path):
    (tmp_path / "good.des").write_text(VALID_DES)
    (tmp_path / "bad.des").write_text(BAD["monster"][0])
    assert "good.des: ok" in cli("level", "check", "good.des").stdout
    assert "bad.des: line 9" in cli("level", "check", "bad.des", status=2).stderr
    assert "missing.des" in cli("level", "show", "missing.des", status=2).stderr
    assert cli("level", "show", "good.des", "--png", "good.png").stdout == "@....\n....>\n"
    picture = np.array(Image.open(tmp_path / "good.png"))
    assert picture.shape == (32, 80, 3)
    assert np.array_equal(picture[:16, 16:32], picture[16:, :16]) and not np.array_equal(
        picture[:16, :16], picture[16:, :16]
    )
    (tmp_path / "ours.des").write_text(cli("level", "sample", "lava", "size=4", "--seed", "3").stdout)
    assert len(cli("level", "show", "ours.des").stdout.splitlines()) == 6


def test_a_folder_is_a_training_set_and_a_test_suite(tmp_path):
    for folder, stairs in (("train", "(4,1)"), ("train", "(3,0)"), ("test", "(4,0)")):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / f"{stairs}.des").write_text(VALID_DES.replace("(4,1)", stairs))
    levels, evaluation = f"levels.name={tmp_path / 'train'}", {"episodes": 20, "suites": [str(tmp_path / "test")]}
    run = ued.train(
        "lava",
        *TINY,
        levels,
        "teacher.name=dr",
        steps=6000,
        eval=evaluation | {"curve_points": 0},
        out=tmp_path / "run",
    )
    assert run.config["levels"]["path"] == str(tmp_path / "train")
    result = run.evaluations["files-test"]
    assert result["summary"]["solved"] == 1
    assert result["summary"]["steps"] < result["random"]["steps"] / 2


def test_a_level_generator_is_a_space_and_a_suite(trial):
    from minihack import LevelGenerator

    generator = LevelGenerator(w=6, h=6)
    generator.add_goal_pos()
    generator.add_monster("lichen")
    space, rng = LevelFiles(generator, variants=5), np.random.default_rng(0)
    levels = {space.sample(rng) for _ in range(50)}
    assert len({trial.reveal(level, seed).tobytes() for level in levels for seed in range(2)}) == len(levels) == 5
    assert ued.evaluate("random", generator, episodes=10, workers=1)["summary"]["solved"] > 0.2


def test_each_level_of_a_file_loads_and_keeps_its_line_numbers(tmp_path, trial):
    second = VALID_DES.replace("mylevel", "second").replace("(4,1)", "(2,1)")
    (tmp_path / "two.des").write_text(VALID_DES + second)
    levels = load_levels(tmp_path)
    assert [level.name.rpartition("/")[2] for level in levels] == ["two.des#mylevel", "two.des#second"]
    assert as_text(trim(trial.reveal(levels[1]))) == "@....\n..>.."
    with pytest.raises(ued.LevelError, match="#second: line 17: unknown monster"):
        load_levels(VALID_DES + second + 'MONSTER: "jakal", (2,0)\n')


@pytest.mark.parametrize(("percent", "refused"), [(10, False), (20, False), (90, True)])
def test_a_start_that_is_sometimes_blocked_gets_its_line_and_its_rate(percent, refused):
    text = VALID_DES.replace("BRANCH", f"REPLACE_TERRAIN: (0,0,3,1), '.', 'T', {percent}%\nBRANCH")
    with pytest.raises(ued.LevelError) if refused else pytest.warns(UserWarning) as said:
        load_levels(text)
    rate = re.search(r"line 8: the hero cannot be placed, in (\d+)%", str(said.value if refused else said[0].message))
    assert abs(int(rate[1]) - percent) < 10


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("file", ["knox.des", "Caveman.des", "sokoban.des"])
def test_nethacks_own_levels_load_despite_harmless_lines_in_the_log(file):
    path = package_folder("nle") / "nethackdir" / "dat" / file
    assert len(load_levels(path)) == len(re.findall(r"^(MAZE|LEVEL) ?:", path.read_text(), re.MULTILINE))
