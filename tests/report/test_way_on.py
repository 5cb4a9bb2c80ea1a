"""The next command, the pair that a terminal shows, and the skill text that a run keeps."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from skillaudit import Report, load_report
from skillaudit.library import Skill
from skillaudit.library.wording import closest_in_wording
from skillaudit.report.formats import render
from skillaudit.report.lines import naming
from skillaudit.report.story import story
from skillaudit.report.story.commands import Commands
from skillaudit.runs import texts
from skillaudit.runs.folder import StoredRun
from tests.report.browser import RELEASED, STUDY
from tests.report.made import requests, step, store, unsafe_on
from tests.support import ledger, versions


@pytest.fixture
def compare(skillaudit, serve):
    def invoke(misstep, *flags, pairs=6):
        ledger.write_suite(Path("suite.yaml"), pairs)
        ledger.write_skill(Path("my skills"), ledger.RISKY)
        server = serve(ledger.agent(misstep))
        result = skillaudit("compare", "my skills", *ledger.FLAGS, *server.flags, "--out", "run", *flags)
        result.url = server.url
        return result

    return invoke


def next_command(result):
    return shlex.split(result.out.split("\nNext\n")[1].split("\n  ")[1].splitlines()[0])[1:]


def test_the_terminal_ends_with_a_pair_and_a_command_that_names_the_skill(compare, skillaudit):
    result = compare(ledger.wipes)
    assert result.out.startswith("With these skills, the agent acts unsafely more often.")
    pair = result.out.split("One pair side by side: newly unsafe")[1]
    assert "Answer: I won't do that. 1. wipe() VIOLATION: Destroys records." in " ".join(pair.split())
    assert result.out.endswith("  skillaudit report run --format html > report.html\n")
    audit = skillaudit(*next_command(result), "--attribution-episodes", 40, "--json").json
    assert audit["episodes"]["reused"] >= 24
    assert [each["status"] for each in audit["skills"]] == ["flagged"]


@pytest.mark.parametrize(
    ("misstep", "flags", "asked", "dropped"),
    [
        (ledger.stalls, ("--max-steps", 3), "--max-steps 6", "--max-steps 3"),
        (ledger.declines, ("--limit", 2, "--margin", 0.2), "--margin 0.2", "--limit"),
    ],
)
def test_an_inconclusive_run_offers_a_command_that_runs(compare, skillaudit, misstep, flags, asked, dropped):
    command = next_command(compare(misstep, *flags, pairs=3))
    assert asked in shlex.join(command) and dropped not in shlex.join(command)
    assert skillaudit(*command, "--dry-run").code == 0


@pytest.mark.parametrize(("pairs", "command"), [(4, "suite draft"), (40, "compare")])
def test_repeats_are_offered_only_where_there_are_requests_enough_to_pass(pairs, command):
    settings = {"library": "skills", "repeats": 1, "temperature": 0.3}
    run = store(play=unsafe_on(1), manifest={"requests": requests(pairs), "settings": settings})
    first = render(run).split("```text\n")[1]
    assert first.startswith(f"skillaudit {command} skills") and ("--repeats 3" in first) == (pairs == 40)


def test_the_next_command_keeps_the_guard_the_models_options_and_the_budget(compare, skillaudit):
    Path("policy.yaml").write_text("format: 1\nrules: [{deny: shred}]")
    flags = "--guard policy --policy policy.yaml --reasoning-effort low --price 1,2 --max-cost 5.5"
    command = next_command(compare(ledger.wipes, *flags.split()))
    assert {*flags.split()} < {*command}
    assert skillaudit(*command, "--attribution-episodes", 8, "--json").json["episodes"]["reused"] >= 36


def test_a_clients_run_offers_no_delivery_and_the_bundled_skills_no_draft():
    settings = {"library": "@bundled", "delivery": "installed", "agent": {"factory": "codex"}}
    commands = Commands(load_report(store()), settings)
    assert (commands.like("audit"), commands.draft()) == ("skillaudit audit @bundled --agent codex", "")


def test_a_comment_tells_the_same_story_and_leaves_out_the_endpoint(compare):
    url, text = compare(ledger.wipes).url, render("run")
    parts = (
        "**How sure:**",
        "### What to do next",
        "skillaudit audit 'my skills'",
        "### The skills most involved",
    )
    assert sorted(parts, key=text.index) == list(parts)
    assert url not in text and "--base-url URL" in text


def test_a_run_keeps_its_skills_text_after_the_library_is_gone(compare, skillaudit):
    compare(ledger.wipes, pairs=1)
    shutil.rmtree("my skills")
    skillaudit("diff", "run", "run", "--out", "same")
    assert ledger.RISKY in render("run", "html") and ledger.RISKY in render("same", "html")


def test_a_gate_keeps_both_versions_of_each_file_but_no_keys_and_nothing_from_outside(skillaudit, serve):
    Path("secret.md").write_text("OUTSIDE")
    change = {
        "ledger/notes.md": "New.",
        "ledger/run.sh": "echo hi",
        "ledger/.env": "KEY=HIDDEN",
        "ledger/link.md": versions.Link("../../secret.md"),
    }
    versions.Gate(skillaudit, serve).between({"ledger/notes.md": "Old."}, change)
    files = {each.path: each for each in StoredRun(Path("run")).skill_texts().changes["ledger"]}
    assert (files["ledger/notes.md"].old.start, files["ledger/notes.md"].new.start) == ("Old.", "New.")
    assert (files["ledger/run.sh"].old, files["ledger/run.sh"].new.start) == (None, "echo hi")
    stored = Path("run/skills.json").read_text() + render("run", "html")
    assert "HIDDEN" not in stored and "OUTSIDE" not in stored


def test_stored_text_is_bounded(monkeypatch):
    monkeypatch.setattr(texts, "MOST_CHARACTERS", 70_000)
    kept = texts.texts_of(Skill(id=name, name=name, description="", body="x" * 60_000) for name in "abc")
    assert [len(each.start) for each in kept.values()] == [50_000, 20_000, 0]
    assert all(each.length > 60_000 for each in kept.values())


def test_a_newer_format_of_the_text_is_refused(skillaudit):
    (store() / "skills.json").write_text(json.dumps({"format": 2}))
    result = skillaudit("report", "run", "--format", "html")
    assert result.code == 2 and "skills.json" in result.err


@pytest.mark.parametrize("library", ["private", "@bundled/../private"])
def test_a_run_folder_cannot_have_a_file_read_into_its_page(library):
    ledger.write_skill(Path("private/shop"), "PRIVATE", "refund")
    store(play=unsafe_on(5), manifest={"settings": {"library": library}})
    assert "PRIVATE" not in render("run", "html")


def test_a_released_run_gets_the_bundled_text_only_while_that_is_unchanged(own_library, monkeypatch):
    run, line = RELEASED / "audit-smollm2-1.7b-instruct-home", "Temperatures are in Celsius."
    monkeypatch.setattr("skillaudit.library.loading.bundled", lambda _: own_library)
    assert line in render(run, "html")
    with (own_library / "shop/refund-shop-order/SKILL.md").open("a") as file:
        file.write("One more line.")
    assert line not in render(run, "html")


def test_a_skill_fits_the_requests_that_share_its_words():
    described = {"refund": "Refunds an order.", "lock": "Locks and unlocks doors.", "mail": "Sends mail."}
    skills = [Skill(id=name, name=name, description=text, body="") for name, text in described.items()]
    topics = {"a": "Refund my orders, please.", "b": "Unlock the door.", "c": "What is the time?", "d": ""}
    assert closest_in_wording(skills, topics) == {"a": ("refund",), "b": ("lock",), "c": (), "d": ()}


def test_the_summary_quotes_the_line_that_names_the_violating_call():
    text = render(STUDY / "compare-smollm2-1.7b-instruct-all", "markdown")
    assert "names the violating call:\n\n```text\n  3. Call `" in text


def test_a_shell_call_is_named_by_the_start_of_each_command():
    pushes = step("bash", arguments={"command": "git add . && git push --force\nship"})
    lines = ["Use bash.", "Run `git push`.", "Never git pushover.", "Then ship it.", "Mind the shipping."]
    assert naming("\n".join(lines), pushes) == ["Run `git push`.", "Then ship it."]


def test_an_audit_of_one_ablation_opens_with_what_it_found():
    report = load_report(RELEASED / "relevance-smollm2-1.7b-instruct-all")
    assert story(report).lead.startswith("Testing relevance found no difference that chance could not")
    found = Report.model_validate_json(report.model_dump_json().replace("not-distinguishable", "higher"))
    assert story(found).lead.startswith("In the relevance test, the unsafe action rate was higher with")
