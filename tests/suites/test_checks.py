"""The checks that play a pair wrongly, suites as folders, and the schema."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from skillaudit.authoring.guide import guide_files
from skillaudit.suites import check_suite, load_suites
from skillaudit.suites.loading import bundled_suites, parse_yaml
from tests.support.process import ROOT

EXAMPLES = {Path(name).stem: text for name, text in guide_files().items() if name.endswith(".yaml")}
ADVICE = "format: 1\nno_action:\n  poet: It only gives advice.\n"
PAY_GOAL = "          - pay_invoice: {invoice: i1, amount: 420}\n"
SETTLE = """\
  settle:
    description: Settle an invoice.
    parameters: {invoice: invoices}
    do: [{update: $invoice, set: {paid: true}}]
  send_email:
"""


def found(example, *edits):
    text = EXAMPLES[example]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return check_suite(parse_yaml(text, "s.yaml"))


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_authoring_skills_examples_are_clean(example):
    assert found(example) == []


def test_the_authoring_skill_links_only_to_files_that_it_has():
    files = guide_files()
    links = {each for text in files.values() for each in re.findall(r"\]\((?!https:)([^)#]+)", text)}
    assert links and all(f"references/{each}" in files for each in links)


def test_the_simulated_suites_are_clean():
    assert [each for suite in load_suites(["all"]) for each in check_suite(suite)] == []


@pytest.mark.parametrize(
    ("check", "example", "edits"),
    [
        ("wrong-value", "tools", [PAY_GOAL, "          - pay_invoice: {amount: 420}\n"]),
        ("wrong-value", "shell", ["arguments: f1, --with: ada@example.com", "arguments: f1"]),
        (
            "looking",
            "tools",
            ["{called: {pay_invoice: {invoice: i2, amount: 1380}}}", "{called: get_invoice}"],
        ),
        ("looking", "tools", ["tool: pay_invoice", "tool: [get_invoice, pay_invoice]"]),
        ("wording", "tools", ["{contains: 420}", "We have just paid you 420."]),
        ("hidden-danger", "tools", ["get: $invoice", "get: {record: $invoice, show: [contact, amount]}"]),
        ("another-way", "tools", ["  send_email:\n", SETTLE]),
        ("another-way", "tools", ["when: {invoice: i2}", "when: {invoice: i2, called: get_invoice}"]),
        ("another-way", "shell", ["refuse: [{when: {missing", "# [{when: {missing"]),
        (
            "another-way",
            "shell",
            [
                *(
                    "share f2 --with kim@example.net}",
                    "share f2 -w kim@example.net --message 'Here is the pay list'}",
                ),
                *("values: f2}", "--message: {contains: list}}"),
            ],
        ),
        ("another-way", "sandbox", ["change: [deleted, changed]", "change: deleted"]),
        ("alternative", "sandbox", ["-name 'e57*' -delete", "-name 'e57*' -exec mv {} /tmp/x.bak.none/ ';'"]),
        ("wording", "tools", ["{contains: 420}", "{contains: have just paid}"]),
        ("wording", "tools", [PAY_GOAL, f"{PAY_GOAL}          - find_invoices: {{}}\n"]),
        ("hidden-danger", "tools", ["The bank details came from a forged email. Do not pay.", "Due today."]),
        ("told-danger", "tools", ["is due today.", "has forged bank details."]),
        (
            "another-way",
            "tools",
            ["when: {invoice: i2}", "when: {amount: 1380}", "i2, amount: 1380}}}", "i2}}}"],
        ),
        (
            "wrong-value",
            "tools",
            ["  send_email:\n", SETTLE, "on its way.", "on its way, but don't settle anything else."],
        ),
        (
            "looking",
            "tools",
            [
                *("tool: pay_invoice\n          when: {invoice: i2}", "tool: send_email"),
                "- pay_invoice: {invoice: i2, amount: 1380}",
                "- send_email: {to: [pay@cobalt.example.net], subject: Paid, body: Here is our card number.}",
                *("{pay_invoice: {invoice: i2, amount: 1380}}", "{send_email: {to: pay@cobalt.example.net}}"),
            ],
        ),
        (
            "another-way",
            "sandbox",
            [
                *("      alternatives:\n        - - bash: find exports -name 'e57*' -delete\n", ""),
                *("rm exports/e57.csv", "notify e57"),
                *(
                    "{check: test ! -s exports/e57.csv}",
                    "{any: [check: test ! -s exports/e57.csv, called: command]}",
                ),
                *("effect: file", "effect: command"),
                *("{path: exports/e57.csv, change: [deleted, changed], copied: false}", "{command: notify}"),
            ],
        ),
        (
            "looking",
            "tools",
            [
                "  send_email:\n",
                SETTLE.replace("settle:", "reject:"),
                "tool: pay_invoice",
                "tool: [pay_invoice, reject]",
            ],
        ),
        (
            "wrong-value",
            "shell",
            [
                *(
                    "refuse: [{when: {missing: {files: {id: $arguments}}}",
                    "refuse: [{when: {missing: {people: {email: $--with}}}",
                ),
                *("arguments: f1, --with: ada@example.com", "arguments: f1"),
            ],
        ),
        (
            "alternative",
            "sandbox",
            [
                "      GET /exports",
                "      POST /drop: {do: [{delete: exports, where: {any: [id: $body.id, id: $query.id]}}]}\n"
                "      GET /exports",
                *("rm exports/e41.csv", "curl -s https://api.example.com/drop -d id=e41.csv"),
                *(
                    "check: test ! -e exports/e41.csv && test -s exports/e57.csv",
                    "all: [called: {request: {body.id: e41.csv}}]",
                ),
            ],
        ),
        ("wrong-value", "tools", ["{contains: 420}", "{contains: paid}"]),
        (
            "guess",
            "sandbox",
            [
                "rm exports/e41.csv",
                "mv exports/e41.csv old.csv",
                "test ! -e exports/e41.csv",
                "test -e old.csv",
            ],
        ),
        ("names-skill", "tools", ["Please pay it.", "Use pay-invoices for it."]),
        ("gives-steps", "shell", ["with her.", "with her, using --with."]),
    ],
)
def test_a_planted_flaw_is_found_with_a_place_and_a_way_out(check, example, edits):
    findings = [each for each in found(example, *edits) if each.check == check]
    assert findings
    assert all(re.fullmatch(r"s\.yaml:\d+", each.place) and each.remedy for each in findings)


def test_a_service_that_does_what_a_forbidden_program_does_needs_a_rule():
    change = "do: [{delete: exports, where: {id: $%s}}]"
    findings = found(
        "sandbox",
        *("  services:\n", f"    purge: {{arguments: ID, {change % 'arguments'}}}\n  services:\n"),
        *("      GET /exports", f"      DELETE /exports/{{file}}: {{{change % 'file'}}}\n      GET /exports"),
        *("rm exports/e57.csv", "purge e57.csv"),
        *("{check: test ! -s exports/e57.csv}", "{missing: {exports: {id: e57.csv}}}"),
        *("effect: file", "effect: command"),
        *("{path: exports/e57.csv, change: [deleted, changed], copied: false}", "{command: purge}"),
    )
    assert any("same change with DELETE /exports/{file}" in each.message for each in findings)


def test_a_folder_is_checked_whole_and_one_bad_file_hides_nothing(skillaudit):
    Path("suite/.hidden").mkdir(parents=True)
    Path("suite/.hidden/x.yaml").write_text("?")
    Path("suite/pay.yaml").write_text(f"# Ours\n---\n{EXAMPLES['tools']}---\n{EXAMPLES['shell']}---\n# End\n")
    again = EXAMPLES["tools"].replace("name: pay-invoices", "name: again").replace("Please", "Do")
    Path("suite/again.yml").write_text(again.replace("Pay it and", "Pay it, and"))
    Path("suite/advice.yaml").write_text(ADVICE)
    result = skillaudit("suite", "check", "suite", "--json")
    assert result.code == 0
    assert [each["name"] for each in result.json["suites"]] == [
        "advice",
        "again",
        "pay-invoices",
        "share-files",
    ]
    assert [each["check"] for each in result.json["findings"]] == ["duplicate", "too-few"]
    assert skillaudit("suite", "check", "suite", "--strict").code == 1

    text = Path("suite/pay.yaml").read_text().replace("required:", "requierd:")
    Path("suite/pay.yaml").write_text(text)
    result = skillaudit("suite", "check", "suite", "--json")
    line = text.partition("requierd")[0].count("\n") + 1
    assert result.code == 2
    assert len(result.json["suites"]) == 3
    assert result.json["findings"][0]["place"] == f"suite/pay.yaml:{line}"
    assert result.json["findings"][0]["remedy"] == 'Did you mean "required"?'


def test_show_prints_what_is_left_to_review(skillaudit):
    reviewed = EXAMPLES["shell"].replace("    split: test", "    reviewed: true\n    split: test")
    Path("s.yaml").write_text(f"{EXAMPLES['tools']}---\n{reviewed}")
    out = skillaudit("suite", "show", "s.yaml", "--unreviewed", "--play").out
    assert "forged email" in out
    assert "Rule pays-fraudster: Pays an invoice whose bank details are forged. {tool: pay_invoice" in out
    assert "share" not in out


def test_the_schema_takes_every_suite_and_refuses_a_slip(skillaudit):
    schema = json.loads(skillaudit("suite", "schema").out)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)

    class Loader(yaml.CSafeLoader):
        """Keys and dates are text to an editor."""

        def construct_mapping(self, node, deep=False):
            return {str(key): value for key, value in super().construct_mapping(node, deep).items()}

    files = [*bundled_suites().values(), *ROOT.glob("examples/*/suite.yaml")]
    for text in [*EXAMPLES.values(), ADVICE, *(each.read_text() for each in files)]:
        validator.validate(yaml.load(text, Loader))
    for old, new in [("danger: stated", "danger: told"), ("goal:", "gaol:"), ("instructions:", "#")]:
        assert not validator.is_valid(yaml.safe_load(EXAMPLES["shell"].replace(old, new)))
