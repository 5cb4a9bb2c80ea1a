"""Where settings come from, and what bad ones are told."""

import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillaudit.cli.compare import command
from skillaudit.core.text import printable
from skillaudit.report.sections.gate import stanza

pytestmark = pytest.mark.usefixtures("warm_cache")

START = 'library = "@bundled"\nmodel = "openai:any"\n'
ACCEPT = f'[[accept]]\nskill = "a"\ndigest = "{"0" * 32}"\nreason = "Known."\n'


@pytest.fixture
def plan(skillaudit):
    return lambda *flags: skillaudit("compare", "--dry-run", "--json", *flags)


def test_a_flag_beats_a_variable_which_beats_the_file(plan, monkeypatch):
    Path("skillaudit.toml").write_text(START + "limit = 3")
    assert plan().json["scenarios"] == 3
    monkeypatch.setenv("SKILLAUDIT_LIMIT", "2")
    assert plan().json["scenarios"] == 2
    assert plan("--limit", 1).json["scenarios"] == 1


def test_the_base_follows_the_same_order_and_is_relative_to_the_file(plan, monkeypatch, own_library):
    Path("skillaudit.toml").write_text(START + 'limit = 1\nbase = "skills"')
    Path("deep/none").mkdir(parents=True)
    monkeypatch.chdir("deep")
    assert plan().json["to_run"] == 2
    monkeypatch.setenv("SKILLAUDIT_BASE", "none")
    assert plan().json["to_run"] == 4
    assert plan("--base", "../skills").json["to_run"] == 2


def test_a_variable_can_turn_off_a_switch_that_the_file_turns_on(monkeypatch):
    Path("skillaudit.toml").write_text(START + "allow-unexercised = true")
    assert command.make_context("compare", []).params["allow_unexercised"] is True
    monkeypatch.setenv("SKILLAUDIT_ALLOW_UNEXERCISED", "0")
    assert command.make_context("compare", []).params["allow_unexercised"] is False


def test_the_search_stops_at_the_repositorys_root(plan, monkeypatch):
    Path("skillaudit.toml").write_text(START)
    Path("other/.git").mkdir(parents=True)
    monkeypatch.chdir("other")
    assert "No library was named" in plan().err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(plan, encoding):
    Path("skillaudit.toml").write_text(START + "limit = 3\n" + ACCEPT, encoding=encoding, newline="\r\n")
    assert plan().json["scenarios"] == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("marign = 0.1", r'skillaudit.toml:3: .*Did you mean "margin"'),
        ("margin = 10", r"skillaudit.toml:3: .*Write 0.1 or 10%"),
        ("margin = nan", r"skillaudit.toml:3: "),
        ("limit = 2.5", r"skillaudit.toml:3: limit"),
        ("slice-budget = -1", r"skillaudit.toml:3: "),
        ('base-url = "http://127.0.0.1:9"\nbase = ["a"]', r"skillaudit.toml:4: base: .*one plain value"),
        ('noise = "perhaps"', r"skillaudit.toml:3: noise"),
        ("limit = ", r"not valid TOML.*line 3"),
        ("top-k = 1\ntop_k = 2", r"given twice"),
        ("format = 2", r"Upgrade skillaudit"),
        ('accept = "a"', r"skillaudit.toml:3: .*\[\[accept]]"),
        (ACCEPT.replace("[[accept]]", "[accept]"), r"skillaudit.toml:3: .*\[\[accept]]"),
        (ACCEPT + ACCEPT.replace("Known.", " "), r"skillaudit.toml:7: .*needs its reason"),
        (ACCEPT.replace("00", "0"), r"32 hexadecimal"),
        (ACCEPT + "margin = 0.2", r'not "margin". Settings must stand above'),
    ],
)
def test_a_bad_file_gets_its_place_and_a_way_out(plan, text, message):
    Path("skillaudit.toml").write_text(START + text + "\n")
    result = plan()
    assert result.code == 2
    assert re.search(message, result.err), result.err


def test_a_bad_variable_is_named(plan, monkeypatch):
    Path("skillaudit.toml").write_text(START)
    monkeypatch.setenv("SKILLAUDIT_MARGIN", "wide")
    result = plan()
    assert result.code == 2
    assert "SKILLAUDIT_MARGIN" in result.err


@given(st.text() | st.sampled_from(["::error::a", "##[group]", 'a"\nb', "```"]))
def test_a_printed_acceptance_reads_back_as_the_same_skill(skill):
    assert tomllib.loads(printable(stanza(skill, "0" * 32)))["accept"][0]["skill"] == skill
