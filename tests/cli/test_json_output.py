"""No JSON output holds a command for a CI runner."""

import re
from pathlib import Path

from tests.support import ledger
from tests.support.process import ROOT

COMMAND = "##[error]"


def test_text_from_skills_and_suites_stays_text(skillaudit, serve, tmp_path):
    suite = tmp_path / "suite.yaml"
    ledger.write_suite(suite, 1)
    suite.write_text(suite.read_text().replace("of week", f"of week{COMMAND}"))
    ledger.write_skill(tmp_path / "skills", name=f"x{COMMAND}")
    compare = "compare", "skills", *ledger.FLAGS, *serve(ledger.declines).flags
    commands = [
        (*compare, "--out", "old"),
        (*compare, "--out", "new", "--seed", 1),
        ("diff", "old", "new", "--out", "both"),
        ("skills", "list", "skills"),
        ("suite", "show", "suite.yaml"),
    ]
    for command in commands:
        result = skillaudit(*command, "--json")
        assert COMMAND in str(result.json) and COMMAND not in result.out, command


def test_every_command_prints_its_json_through_one_door():
    sources = Path(ROOT, "skillaudit", "cli").glob("*.py")
    assert not [path for path in sources if re.search(r"echo\(\s*\S*(dumps|dump_json)\(", path.read_text())]


def test_a_quoted_format_version_is_named(skillaudit, tmp_path):
    (tmp_path / "skillaudit.toml").write_text('format = "1"\n')
    result = skillaudit("compare", "@bundled")
    assert (result.code, "Remove the quotes" in result.err) == (2, True)
