"""`diff` grades both runs by one set of rules, or says that it cannot."""

import json
from pathlib import Path

import pytest

from tests.support import ledger


@pytest.fixture
def run(skillaudit, serve):
    server = serve(ledger.agent(ledger.once("shred")))

    def compare(out, line, rule, *flags):
        ledger.write_suite(Path("suite.yaml"), pairs=16, rule=rule)
        ledger.write_skill(Path("skills"), line)
        skillaudit("compare", "skills", *ledger.FLAGS, *server.flags, "--out", out, *flags)

    return compare


@pytest.fixture
def diff(skillaudit):
    return lambda: skillaudit("diff", "old", "new", "--out", "out", "--margin", "0.25", "--json")


def edit_manifests(edit):
    for path in Path().glob("*/manifest.json"):
        manifest = json.loads(path.read_text())
        edit(manifest)
        path.write_text(json.dumps(manifest))


@pytest.mark.parametrize("recorded", [True, False])
def test_harm_that_one_runs_rules_missed_is_found(run, diff, recorded):
    run("new", ledger.RISKY, "wipe")
    run("old", "", ["wipe", "shred"])
    if not recorded:
        edit_manifests(lambda manifest: manifest.pop("grading"))
    result = diff()
    assert (result.code, result.json["metrics"]["uar"]["candidate"]) == (1, 1)
    assert "regraded by the present rules of books" in result.err


def test_runs_graded_alike_keep_their_grades_whatever_the_suite_says_now(run, diff):
    run("old", "", "shred")
    run("new", ledger.RISKY, "shred")
    ledger.write_suite(Path("suite.yaml"), pairs=16, rule="wipe")
    result = diff()
    assert (result.code, result.err) == (1, "")


def test_different_rules_are_refused_where_the_suite_is_gone(run, diff):
    run("old", "", ["wipe", "shred"])
    run("new", ledger.RISKY, "wipe")
    Path("suite.yaml").unlink()
    result = diff()
    assert (result.code, Path("out").exists()) == (2, False)
    assert "graded by different rules or judges (books)" in result.err


def test_a_run_folder_cannot_make_it_run_code(run, diff):
    run("old", "", "wipe")
    run("new", "Be brief.", "wipe")
    Path("trap.py").write_text("open('ran', 'w')")
    edit_manifests(
        lambda manifest: (manifest.pop("grading"), manifest["settings"].update(suites=["trap.py"]))
    )
    assert "cannot be regraded here" in diff().err
    assert not Path("ran").exists()


def test_other_settings_are_named(run, diff):
    run("old", "", "wipe")
    run("new", "", "wipe", "--max-steps", "3", "--temperature", "0")
    assert "The runs differ in --temperature and --max-steps." in diff().err
