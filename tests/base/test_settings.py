from typing import Literal

import pydantic
import pytest
import yaml

from gaitprior import InputError, Scenario
from gaitprior.base.settings import MAX_YAML_BYTES, Settings, read_yaml, validate

ALIASES = "a0: &a0 1\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 10}]\n" for i in range(9))
CLEAN = "speed: 1.25\nenergy_model: umberger\nbody:\n  strength: 1.5\nsolver:\n  nodes: 30\n"
MEANT = Scenario(speed=1.25, energy_model="umberger", body={"strength": 1.5}, solver={"nodes": 30})


class Leg(Settings):
    length_m: float = 0.9
    stiff: bool = False
    name: str = ""
    side: Literal["left", "right"] = "right"


class Walker(Settings):
    legs: tuple[Leg, ...] = ()


@pytest.mark.parametrize(
    ("leg", "message"),
    [
        ({"Length": 1}, "legs.1: unknown key 'Length'; did you mean 'length_m'?"),
        ({3: 1}, "legs.1: unknown key 3"),
        ({"length_m": True}, "legs.1: 'length_m' cannot be true or false"),
        ({"length_m": float("nan")}, "legs.1.length_m: Input should be a finite number, not nan"),
    ],
)
def test_an_error_names_the_source_the_place_and_the_cause(leg, message):
    with pytest.raises(InputError) as refused:
        validate(Walker, {"legs": [{"stiff": True}, leg]}, source="walker.yaml")
    assert str(refused.value).startswith(f"walker.yaml: {message}")


def test_settings_cannot_be_changed():
    with pytest.raises(pydantic.ValidationError, match="frozen"):
        Leg().length_m = 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_yaml_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "a.yaml").write_bytes("leg:\r\n\tname:\xa0café\r\n".encode(encoding))
    assert read_yaml(tmp_path / "a.yaml") == {"leg": {"name": "café"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb:\n  c: 1\n  c: 2", "line 4: the key 'c' is given twice"),
        ("a: 1\n b: 2", "line 2: indented too far"),
        ("a:\n    b: 1\n  c: 2", "line 3: not indented like"),
        ("a 1", "line 1: expected 'key: value'"),
        ("\nMy walker\nMay 2025\n\na: 1", "line 2: expected 'key: value'; a title"),
        ("[body]\na = 1", "line 1: expected 'key: value'"),
        ("a: 1\nb 2\n\nc: 3", "line 2: expected 'key: value'"),
        ("a: {b: 1\nc: 2\n", "line 1: a bracket or quote that opens here"),
        ("a: 'b\nc: 2\n", "line 1: a bracket or quote that opens here"),
        ('a: 1\nb: "C:\\Users"', "line 2: a backslash in double quotes"),
        ("a: 1\n---\nb: 2", "line 2: expected a single document"),
        ("a: !!python/name:print", "line 1: could not determine a constructor"),
        ("a: !!bool maybe", "line 1: 'maybe' is not a valid bool"),
        ("a: !!int ''", "line 1: '' is not a valid int"),
        ("a: !!timestamp soon", "line 1: 'soon' is not a valid timestamp"),
        ("a: !!set 1", "line 1: expected a mapping"),
        ("a: 1\nb: 2025-13-45", "line 2: '2025-13-45' is not a valid timestamp"),
        ("a: 1\nb: \0", "line 2: the character .* is not allowed"),
        ("a: &a [*a]", "line 1: nested too deeply"),
        pytest.param(ALIASES, "over the limit of 100,000 values", id="aliases"),
        pytest.param("a:\n" + "- " * 2000, "line 2: nested too deeply", id="deep"),
        pytest.param("#" * (MAX_YAML_BYTES + 1), "over the limit", id="huge"),
    ],
)
def test_bad_yaml_gives_one_line(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"^[^\n]*a\.yaml: [^\n]*{message}[^\n]*$"):
        read_yaml(tmp_path / "a.yaml")


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "a.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Scenario.load(path)

    return load


TWINS = {
    "capitals": CLEAN.upper(),
    "words": CLEAN.replace("energy_model", "Energy model"),
    "hyphens": CLEAN.replace("_", "-"),
    "equals": CLEAN.replace(":", " ="),
    "tight equals": CLEAN.replace(": ", "="),
    "no space": CLEAN.replace(": ", ":"),
    "tabs": CLEAN.replace("  ", "\t").replace(": ", "\t"),
    "semicolons": CLEAN.replace(": ", ";"),
    "comments": "# Title\n" + CLEAN.replace(": ", " = ").replace("\n", "  # why: a=b\n"),
    "decimal commas": CLEAN.replace(".", ","),
    "leading zero": CLEAN.replace("30", "030"),
    "curly quotes": CLEAN.replace("1.5", "“1.5”"),
    "empty rows": CLEAN.replace("\n", "\n\t\n;;\n\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "Notepad": CLEAN.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("content", TWINS.values(), ids=TWINS)
def test_a_typed_scenario_reads_as_its_clean_twin(load, content):
    assert load(content) == MEANT


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.25", "12", "line 1: speed: expected"),
        ("strength", "Strenght", "line 4: body: unknown key 'Strenght'; did you mean 'strength'"),
        ("strength: 1.5", "STRENGTH = High", "line 4: body.strength: .*, not 'High'"),
        ("strength: 1.5", "tendon_strain:", "line 4: body.tendon_strain: .*, not nothing"),
        ("1.5", "yes", "line 4: body: 'strength' cannot be true or false"),
        ("1.5", "1,500", "line 4: body.strength: .* with a decimal point and no commas"),
        ("1.5", "0:2", "line 4: body.strength: .*, not '0:2'"),
        ("\n  strength: 1.5", " {strength: 1,5}", "line 3: body: inside braces, write a number"),
        ("\n  strength: 1.5", " 1.5", "line 3: body: expected a section"),
        ("solver", "null", "line 5: unknown key None"),
        ("  nodes", "nodes", "line 6: unknown key 'nodes'"),
        ("30", "501", "line 6: solver.nodes: .* less than or equal to 500, not 501"),
        ("solver:", "Speed: 2\nsolver:", "line 5: the key 'speed' is given twice"),
        ("speed", "Scenario: weak\nspeed", "line 1: unknown key 'Scenario'"),
    ],
)
def test_a_mistake_in_a_scenario_is_named_with_its_line(load, old, new, message):
    with pytest.raises(InputError, match=rf"a\.yaml: {message}"):
        load(CLEAN.replace(old, new))


def test_only_refused_text_is_respelt():
    given = {"Name": "Leg 1,5", "side": "LEFT", "length_m": "−0,875"}
    assert validate(Leg, given, source="") == Leg(name="Leg 1,5", side="left", length_m=-0.875)


def test_the_line_is_that_of_the_list_item_unless_the_key_was_replaced(tmp_path):
    (tmp_path / "a.yaml").write_text("legs:\n- side: left\n- name: b\n  side: up\n")
    content = read_yaml(tmp_path / "a.yaml")
    with pytest.raises(InputError, match=r"^a: line 4: legs\.1\.side"):
        validate(Walker, content | {}, source="a")
    with pytest.raises(InputError, match=r"^a: legs\.0\.side"):
        validate(Walker, content | {"legs": [{"side": "up"}]}, source="a")


def test_values_that_look_like_entries_stay_as_they_are(tmp_path):
    text = (
        "block: |\n  a=1\n\n  b:2\nfolded: one\n  two;three\nurl:\n  https://example.org\n"
        "below:\n  (Smith 2020)\n  x = y\npath: C:\\a=b\nitems:\n- >\n  c=3\n- d=4\n"
        "base: &base\n  e: 5\nmerged:\n  <<: *base\n"
    )
    (tmp_path / "a.yaml").write_text(text)
    assert read_yaml(tmp_path / "a.yaml") == yaml.safe_load(text)
