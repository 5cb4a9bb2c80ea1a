"""Text from skills and models stays text in a terminal and a CI log, in every format."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillaudit.core.text import inert_json, printable
from skillaudit.report.blocks import Bullets, Paragraph, Section, Table, Verbatim
from skillaudit.report.formats import FORMATS
from skillaudit.report.stored import load_report
from skillaudit.report.terminal import print_report, print_sections
from tests.report.made import HOSTILE, hostile_run, skill, store


def assert_inert(output):
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", output)
    assert not re.search(r"^\s*::|::error::|##\[", output, re.MULTILINE)


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_carries_an_escape_or_a_workflow_command(skillaudit, format):
    result = skillaudit("report", hostile_run(), "--format", format)
    assert result.code == 0
    assert "boom" in result.out
    assert_inert(result.out)


def test_nor_does_the_summary(capsys):
    print_report(load_report(hostile_run()))
    shown = capsys.readouterr().out
    assert "**bold** [link]" in shown
    assert_inert(shown)


def test_wrapping_a_long_word_starts_no_line_with_a_command(capsys):
    words = [f"{'a' * length}::error::boom" for length in range(90, 115)]
    blocks = [kind(each) for each in words for kind in (Paragraph, Verbatim, lambda text: Bullets([text]))]
    print_sections([Section("Title", [*blocks, *(Table(["Skill"], [[each]]) for each in words)])])
    assert_inert(capsys.readouterr().out)


def test_ordinary_colons_are_left_alone():
    assert printable("std::vector at [fe80::1]") == "std::vector at [fe80::1]"


@pytest.mark.parametrize("format", FORMATS)
def test_a_lone_surrogate_in_a_stored_report_is_rendered(skillaudit, format):
    stored = store(verdict="fail", reasons=["LONE"], skills=[skill("LONE", "flagged")]) / "report.json"
    Path(stored).write_text(stored.read_text().replace("LONE", "a\\ud800b"))
    result = skillaudit("report", "run", "--format", format)
    assert (result.code, result.err) == (0, "")
    assert "ud800b" in result.out


@given(st.lists(st.sampled_from([*':# \\"[\r\x9b', "error", HOSTILE])).map("".join))
def test_inert_json_keeps_its_value(text):
    document = inert_json(json.dumps({text: text}, ensure_ascii=False, indent=2))
    assert json.loads(document) == {text: text}
    assert_inert(document)
