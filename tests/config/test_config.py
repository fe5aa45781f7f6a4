import pytest
from helpers import ROOT

from ued import InputError
from ued.config import load_config
from ued.config.layers import PRESETS
from ued.config.reading import dump_yaml
from ued.io.text import decode
from ued.teachers import TEACHERS

CLEAN = "steps: 2000000\nstudent:\n  learning_rate: 0.0003\nteacher:\n  name: robust_plr\n"


def resolved(tmp_path, data, *overrides):
    (tmp_path / "run.yaml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_config(tmp_path / "run.yaml", *overrides).resolved()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace("0.0003", "3e-4"),
        *(CLEAN.replace("2000000", steps) for steps in ("2M", "2_000_000", "2e6", "2000k", "'2000000'")),
        CLEAN.replace("robust_plr", "Robust-PLR"),
        CLEAN + "eval:\nreward:\n",
        "steps: 2M\nstudent.learning_rate: 3e-4\nteacher: robust_plr",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    config = resolved(tmp_path, data)
    assert config == resolved(tmp_path, CLEAN)
    assert (config["steps"], config["student"]["learning_rate"], config["teacher"]["name"]) == (2e6, 3e-4, "robust_plr")


def test_layers_and_the_last_override_wins(tmp_path):
    config = resolved(tmp_path, "preset: lava\nseed: 3\nteacher: {edits: 2}", "seed=4", "teacher.edits=7", "seed=5")
    assert (config["seed"], config["teacher"]["edits"], config["levels"]["name"]) == (5, 7, "lava")
    assert resolved(tmp_path, "seed: 0") == load_config().resolved() == load_config("frontier").resolved()


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("teacher", TEACHERS)
def test_any_teacher_fits_any_preset_and_its_resolved_config_reads_back(tmp_path, preset, teacher):
    config = load_config(preset, f"teacher.name={teacher}").resolved()
    assert config["teacher"]["name"] == teacher
    assert resolved(tmp_path, dump_yaml(config)) == config
    assert resolved(tmp_path, dump_yaml(config), "teacher.name=dr")["teacher"] == {"name": "dr"}


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("setps=3", "unknown key 'setps'. Did you mean 'steps'?"),
        ("techer.name=dr", "Did you mean 'teacher'?"),
        ("teacher.capasity=3", "Did you mean 'teacher.capacity'?"),
        ("levels.max_room=3", "Did you mean 'levels.max_rooms'?"),
        ("student.learning_rat=1", "Did you mean 'student.learning_rate'?"),
        ("gamma=1", "Did you mean 'student.gamma'?"),
        ("teacher.name=acel", "Did you mean 'accel'?"),
        ("teacher.score=maxmv", "Did you mean 'maxmc'?"),
        ("eval.suites=nethak", "Did you mean 'nethack'?"),
        ("calendar=fullmoon", "Did you mean 'full-moon'?"),
        ("eval.curve_suite=nethack", "is a test suite"),
        ("steps=0", "steps=0: input should be greater"),
        ("steps=1.5", "steps=1.5"),
        ("steps=true", "steps=True"),
        ("seed=-1", "seed=-1"),
        ("teacher.staleness=2", "teacher.staleness=2"),
        ("student.learning_rate=nan", "student.learning_rate"),
        ("reward.goal=inf", "reward.goal"),
        ("student.rollout=20", "multiple of student.sequence"),
        ("device=tpu", "device='tpu'"),
        ("student=3", "student=3"),
        ("steps", "key=value"),
        ("steps=[", "steps=["),
    ],
)
def test_bad_overrides_are_refused_by_name(override, message):
    with pytest.raises(InputError) as error:
        load_config("dungeon", override)
    assert message in str(error.value)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nsteps: 5\nseed: 2", "line 3: the key 'seed' is given twice"),
        ("seed: 1\n  steps: 5", "line 2"),
        ("- 1", "key: value"),
        ("teacher:\n  name:\n  edits: 2", "a teacher needs a name"),
        ("student:\n\tslots: 2\n  epochs: 1", "has tabs"),
        ("seed: !!python/object/apply:os.getpid []", "line 1"),
        pytest.param(BOMB, "more than", id="aliases"),
        pytest.param("[" * 2000, "nesting", id="nesting"),
    ],
)
def test_bad_files_are_refused_by_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        resolved(tmp_path, text)


def test_a_stored_config_gains_nothing_from_a_later_default():
    config = load_config(ROOT / "tests" / "data" / "config-1.yaml")
    space = config.make_space()
    assert (space.mines, space.favour, space.secrecy, config.reward.experience) == (0, 0, 1, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "utf-32-le", "cp1252"])
def test_text_is_read_rightly_in_any_encoding(encoding):
    assert decode("name: caf\u00e9 \u201cx\u201d".encode(encoding)) == "name: caf\u00e9 \u201cx\u201d"


def test_a_stray_byte_spoils_only_itself_and_damaged_text_is_refused():
    assert decode("caf\u00e9 ".encode() + b"\xe9") == "caf\u00e9 \u00e9"
    with pytest.raises(InputError, match="damaged at byte"):
        decode("steps: 1".encode("utf-16")[:-1])


def test_a_label_is_any_one_line():
    for label in ("PLR\N{NO-BREAK SPACE}v2", "\N{MAN}\N{ZERO WIDTH JOINER}\N{ARTIST PALETTE}"):
        assert load_config("lava", label=label).label == label
    for label in ("two\nlines", "two\N{LINE SEPARATOR}lines", "\x1b[31m"):
        with pytest.raises(InputError, match="one line"):
            load_config("lava", label=label)
