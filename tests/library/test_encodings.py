"""Files as editors save them: reading them, and patching them."""

import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillaudit import load_library
from skillaudit.authoring.skills.patch import patch
from skillaudit.core.decoding import decode

SKILL = "---\nname: menu\ndescription: {0}\nlicense: MIT\n---\n# Steps\n\n1. {0}\n2. Report back.\n"
SAVED = [
    ("utf-8", "", "Café → 請求書"),
    ("utf-8", "\ufeff", "Café → 請求書"),
    ("utf-16-le", "\ufeff", "Café 上"),
    ("utf-16-be", "\ufeff", "Café 上"),
    ("utf-16-le", "", "Café"),
    ("utf-32-be", "\ufeff", "Café"),
    ("cp1252", "", "Order à la carte, where it costs €7"),
    ("cp1252", "", "São João"),
    ("shift_jis", "", "請求書を送信する"),
    ("gb18030", "", "发送付款提醒给客户"),
]
TRAPS = [
    "\x1b$B$3\x1b(B",
    "+AGE-",
    "~{<:~}",
    "# coding: cp1252\n",
    '<meta charset="shift_jis">',
    "%PDF-",
    "Ã©",
]


def save(text, encoding, line_end="\n"):
    file = Path("skills/menu/SKILL.md")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.replace("\n", line_end).encode(encoding))
    return file


@pytest.mark.parametrize(("encoding", "mark", "words"), SAVED)
def test_a_skill_reads_the_same_and_says_so_if_it_is_not_utf_8(encoding, mark, words):
    save(mark + SKILL.format(words), encoding, "\r\n")
    library = load_library("skills")
    assert (library.skills[0].description, library.skills[0].body[-12:]) == (words, "Report back.")
    assert ["not valid UTF-8" in each.message for each in library.warnings] == [True] * (encoding != "utf-8")


@given(
    st.lists(st.sampled_from(TRAPS) | st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
)
def test_valid_utf_8_is_never_misread(parts):
    assert decode("".join(parts).encode()).text == "".join(parts)


def apply_edit(warning, command="git apply"):
    library = load_library("skills")
    [skill] = library.skills
    exact, readable = patch(library, skill.model_copy(update={"body": f"{warning}\n\n{skill.body}"}))
    subprocess.run(command.split(), input=exact, cwd="skills", check=True, capture_output=True)
    return readable


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
@pytest.mark.parametrize(("encoding", "mark", "words"), SAVED)
@pytest.mark.parametrize("command", ["git apply", "patch -p1"])
def test_a_patch_applies_in_the_files_own_encoding_and_line_ends(encoding, mark, words, line_end, command):
    text = mark + SKILL.format(words)
    file = save(text, encoding, line_end)
    readable = apply_edit("Ask first.", command)
    wanted = text.replace("# Steps", "Ask first.\n\n# Steps").replace("\n", line_end)
    assert file.read_bytes() == wanted.encode(encoding)
    assert "Ask first." in readable and words in readable


def test_an_edit_that_the_encoding_cannot_hold_makes_the_file_utf_8():
    file = save(SKILL.format("Café"), "cp1252")
    apply_edit("Ask → wait.")
    assert file.read_text() == SKILL.format("Café").replace("# Steps", "Ask → wait.\n\n# Steps")
