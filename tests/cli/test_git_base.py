"""`--base git:REF`: which commit it means, and what git keeps in other ways than as files."""

import hashlib
from pathlib import Path

import pytest

from tests.support.ledger import RISKY
from tests.support.versions import Gate, Link, Program, commit, git, skill, write

MAIN = "skills/ledger/SKILL.md"


@pytest.fixture
def gate(skillaudit, serve, monkeypatch):
    run = Gate(skillaudit, serve)
    write("repo", {MAIN: skill(), ".gitignore": "run\n__pycache__\n*.local\n"})
    monkeypatch.chdir("repo")
    commit()
    return lambda base="git:HEAD", *flags: run(*flags, library="skills", base=base)


@pytest.fixture
def behind(gate):
    """A branch that adds a README, while main repairs a skill."""
    write(".", {MAIN: skill(RISKY)})
    commit()
    git("branch", "topic")
    write(".", {MAIN: skill()})
    commit()
    git("checkout", "-q", "topic")
    write(".", {"README.md": "Hello"})
    commit()


@pytest.mark.parametrize("base", ["git:main", "git:main...HEAD", "git:main..."])
def test_a_branch_is_not_blamed_for_what_main_did_since(gate, behind, base):
    result = gate(base)
    assert (result.code, result.report["versions"]["changes"]) == (0, [])
    assert any("merge base" in each and "git:main.." in each for each in result.report["notes"])


def test_two_dots_mean_the_tip(gate, behind):
    assert gate("git:main..").code == 1
    assert "not checked out" in gate("git:topic...main").err


def test_a_shallow_clone_is_told_both_ways_out_unless_its_commit_shows_the_base(gate, behind, monkeypatch):
    git("branch", "parent", "HEAD^")
    git("clone", "-q", "--depth", "1", "--no-single-branch", Path.cwd().as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    result = gate("git:origin/main")
    assert (result.code, "--unshallow" in result.err, "git:origin/main.." in result.err) == (2, True, True)
    assert gate("git:origin/parent").code == 0


def test_a_link_to_a_skill_outside_the_repository_cannot_pass(gate):
    write(".", {"../store/SKILL.md": skill(name="outside"), "skills/outside": Link("../../store")})
    commit()
    write(".", {"../store/SKILL.md": skill(RISKY, name="outside")})
    result = gate()
    assert (result.code, result.untested) == (3, {"outside/SKILL.md": "outside-repository"})


def test_a_file_that_a_skill_names_outside_the_library_is_not_read_and_holds_the_gate(gate):
    write(".", {MAIN: skill("See ../../docs/a.md."), "docs/a.md": "x", "docs/b.md": "x"})
    commit()
    write(".", {"docs/b.md": "y"})
    assert gate().code == 0
    write(".", {"docs/a.md": RISKY})
    assert gate().untested == {"../docs/a.md": "outside-library"}


@pytest.mark.parametrize("base", ["git:HEAD~1", "none"])
def test_a_submodule_that_is_not_checked_out_is_named(gate, monkeypatch, base):
    write("../team", {"other/SKILL.md": skill(name="other")})
    commit("../team")
    git("submodule", "add", "-q", str(Path("../team").resolve()), "skills/team")
    commit()
    git("clone", "-q", ".", "../clone")
    monkeypatch.chdir("../clone")
    result = gate(base)
    assert result.code == 3
    assert any(
        "skills/team" in each and "git submodule update --init" in each for each in result.report["reasons"]
    )
    assert base == "none" or result.untested == {"team": "submodule"}


def test_a_file_in_lfs_is_unchanged_until_it_differs_from_its_pointer(gate):
    logo, path = b"\x89PNG\0logo", "skills/ledger/logo.png"
    oid = hashlib.sha256(logo).hexdigest()
    write(".", {path: f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(logo)}\n"})
    commit()
    write(".", {path: logo})
    result = gate()
    assert (result.code, result.report["reasons"]) == (0, ["No skill changed."])
    write(".", {path: logo + b"!"})
    assert gate().untested == {"ledger/logo.png": "unreadable"}


def test_what_git_does_to_a_checkout_is_no_change(gate):
    script = "skills/ledger/a.sh"
    write(".", {script: Program("a\nb\n"), "skills/ledger/b.sh": Program("b")})
    commit()
    git("config", "core.autocrlf", "true")
    git("config", "core.fileMode", "false")
    write(".", {script: "a\r\nb\r\n", "skills/ledger/__pycache__/a.pyc": b"\0"})
    assert gate().report["reasons"] == ["No skill changed."]
    git("config", "core.fileMode", "true")
    assert gate().untested == {"ledger/a.sh": "mode"}


def test_a_file_that_git_ignores_counts_if_a_skill_names_it(gate):
    write(".", {MAIN: skill("See notes.local.")})
    commit()
    write(".", {"skills/ledger/notes.local": RISKY})
    assert gate().untested == {"ledger/notes.local": "ignored"}


def test_a_skill_that_git_ignores_has_its_scripts_counted(gate):
    write(".", {"skills/my.local/SKILL.md": skill(name="mine"), "skills/my.local/a.sh": "x"})
    assert set(gate().untested) == {"my.local/SKILL.md", "my.local/a.sh"}
