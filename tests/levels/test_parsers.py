import codecs

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from parsers import CONFIG, PARSERS, SWEEP, parse_or_refuse

import ued
from ued import LevelError
from ued.config.reading import parse_yaml
from ued.core.rule_versions import under_rules
from ued.levels.maze.text import parse_mazes
from ued.levels.racing.centre_lines import parse_track

WORDS = [
    *"{}[]:,;#&*!|>'\"-.\n\t\0 =@G",
    "1e999",
    "-1",
    "nan",
    "null",
    "true",
    "9" * 30,
    "<<",
    "name",
    "MAP\n",
    "~",
    "é",
]
SCALARS = st.sampled_from([None, True, -1, 0, 0.5, 10**30, float("inf"), "", "dr", "mix", "a.py:", "~x/", "a\0.des"])
KEYS = st.sampled_from(
    ["name", "config", "levels", "spaces", "teachers", "score", "score_options", "init", "a.b", 1, None]
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2), max_leaves=4
)
thorough = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])


pytestmark = pytest.mark.timeout(60)


@pytest.mark.parametrize("name", PARSERS)
def test_a_file_reads_the_same_however_it_was_saved(name):
    parse, text = PARSERS[name]
    windows = text.replace("\n", "\r\n")
    saved = [windows.encode(), codecs.BOM_UTF8 + text.encode(), windows.encode("utf-16"), text.encode("utf-16-be")]
    assert all(parse(data) == parse(text.encode()) for data in saved)


@pytest.mark.slow
@pytest.mark.parametrize("name", PARSERS)
@thorough
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(WORDS) | st.binary(max_size=4)), max_size=4
    )
)
def test_a_damaged_file_gives_a_value_or_our_own_error(name, edits):
    data = PARSERS[name][1].encode()
    for place, length, new in edits:
        start = int(place * len(data))
        data = data[:start] + (new.encode() if isinstance(new, str) else new) + data[start + length :]
    parse_or_refuse(name, data)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "text"), [("config", CONFIG), ("sweep", SWEEP)], ids=["config", "sweep"])
@thorough
@given(data=st.data())
def test_any_value_under_any_key_gives_a_value_or_our_own_error(name, text, data):
    holder = document = parse_yaml(text, name)
    while isinstance(holder.get(key := data.draw(st.sampled_from(list(holder)) | KEYS)), dict) and data.draw(
        st.booleans()
    ):
        holder = holder[key]
    holder[key] = data.draw(VALUES)
    parse_or_refuse(name, yaml.safe_dump(document, sort_keys=False).encode())


@pytest.mark.slow
@pytest.mark.parametrize("name", PARSERS)
@pytest.mark.parametrize("unit", ["[", " ", "\n", "1", "1,", "'", "a.", "MAP\n.\nENDMAP\n"])
def test_a_long_repetitive_file_does_not_hang(name, unit):
    parse_or_refuse(name, (unit * (200_000 // len(unit)) + "=x").encode())


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,0\n100.5,0\n100.5,80\n0,80\n",
        "My track\n\nY (m);X (m);width\n0;0;9\n0;100,5;9\n80;100,5;9\n80;0;9\n;;\n",
        '"0","0"\n"100,5","0"\n"100,5","80"\n"0","80"\n0,0\n',
        "# x_m\ty_m\n0\t0\n1.005e2\t0\n100.5\t8_0\n0\t80\n",
    ],
)
def test_a_track_as_spreadsheets_save_it(text):
    assert parse_track(text, "track")[0].points == ((0, 0), (100.5, 0), (100.5, 80), (0, 80))


@pytest.mark.parametrize("text", [">.#\n..G", "A title:\n  s.#\n  ..g\n\n", ">;.;#\n.;.;G\n;;", "@ . #\n. . G"])
def test_a_maze_as_people_draw_it(text):
    (maze,) = parse_mazes(text, "maze")
    assert (maze.rows, maze.start, maze.direction, maze.goal) == (("..#", "..."), (0, 0), 0, (2, 1))


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_track, "x,y\n0,0\n100,5,0\n", "line 3: more columns"),
        (parse_track, "x,y\n0,0\n1OO,0\n", "line 3: expected numbers"),
        (parse_track, "x,y\n# a comment\n#DIV/0!,0\n", "line 3: expected numbers"),
        (parse_track, "0,0\n1,0\n1,1\n", "in metres"),
        (parse_mazes, ">..\n.x.\n..G", "line 2: unknown character 'x'"),
        (parse_mazes, ">..\n..\n..G", "line 2: this row has 2 cells"),
        (parse_mazes, ">..\nG.G", "line 2: a maze needs one goal"),
    ],
)
def test_a_slip_is_refused_by_its_line(parse, text, message):
    with pytest.raises(LevelError, match=message):
        parse(text, "file")


@pytest.mark.parametrize(
    ("text", "corner"),
    [
        ("x (ft),y (ft)\n0,0\n1000,0\n1000,500\n0,500\n", (304.8, 152.4)),
        ("posX_km;posY_km\n0;0\n0,3;0\n0,3;0,1\n0;0,1\n", (300, 100)),
        ("y_pos,x_pos\n0,0\n0,300\n100,300\n100,0\n", (300, 100)),
        ("Northing,Easting\n0,0\n0,300\n100,300\n100,0\n", (300, 100)),
        ('x,y\n0,0\n"1,120",0\n"1,120",80.5\n0,80\n', (1120, 80.5)),
        ("x;y\n0,000;0,000\n112,125;0,000\n112,125;80,500\n0,000;80,500\n", (112.125, 80.5)),
    ],
)
def test_a_tracks_header_and_thousands_are_understood(text, corner):
    assert parse_track(text, "track")[0].points[2] == pytest.approx(corner)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ('x,y\n900,0\n"1,120",0\n"1,120",80\n900,80\n', "line 3: is ',' in 1,120 for thousands"),
        ("x;y\n900;0\n1.120;0\n1.120;80\n900;80\n", "line 3: is '.' in 1.120 for thousands"),
        ("lat,lon\n0,0\n100,0\n100,80\n", "no lengths"),
        ("x,y\n0,0\n100,0\n100,8\n0,8\n", "overlaps"),
    ],
)
def test_a_doubtful_track_names_the_doubt(text, doubt):
    with pytest.raises(ued.LevelError, match=doubt):
        parse_track(text, "track")


def test_the_first_rules_read_a_track_as_they_did():
    with under_rules(1):
        assert parse_track("y_pos,x_pos\n0,0\n0,300\n100,300\n100,0\n", "track")[0].points[2] == (100, 300)
