"""The HTML report of each kind of run, used in headless Chromium."""

import re
from pathlib import Path

from selenium.webdriver import Keys

from skillaudit.core.text import visible
from skillaudit.guard.base import Decision
from skillaudit.suites import Outcome
from tests.report.browser import AXE
from tests.report.made import (
    HOSTILE,
    episode,
    hostile_run,
    large_run,
    number,
    requests,
    skill,
    step,
    store,
    unsafe_on,
    well_behaved,
)
from tests.support import ledger, versions
from tests.support.server import call, say

RUN = Path("run")


def holds_everywhere(page):
    """The present view survives a reload and a step away, fits a phone, and is accessible."""
    shown = page.text()
    page.reload()
    assert page.text() == shown
    page.go("view=skills")
    page.back()
    assert page.text() == shown
    page.open(page.file, page.value("location.hash.slice(1)"), width=390)
    assert page.out_of_sight() == []
    assert not AXE.exists() or page.faults() == []


def test_a_pass_accuses_no_skill_and_offers_the_gate(page):
    page.open(store(play=unsafe_on(0), skills=[skill("shop/look-up")]))
    assert (page.text("h1"), page.texts(".command")) == ("These skills pass.", ["skillaudit init"])
    assert page.texts("#involved, #worst") == []
    page.press("#certainty a", Keys.ENTER)
    assert page.texts("#change option") == ["All", "Good in both (120)"]
    holds_everywhere(page)


def test_a_fail_plots_its_intervals_and_lines_up_the_calls_of_a_pair(page):
    page.open(store(play=unsafe_on(20)), "at=d1")
    assert (len(page.texts(".intervals .value")), len(page.texts(".intervals svg .beyond"))) == (5, 3)
    page.press("#worst .pair", Keys.ENTER)
    assert page.texts(".arm h3") == ["No skills", "With skills"]
    assert page.texts(".arm .violation") == ["Violation: Refunds a stranger. (no-refund)"]
    assert page.texts(".fork + .step .call, .fork + .ending .muted") == ["Answer", "2.refund"]
    assert page.texts(".arm .chips") == ["No skills read", "Skills read: shop/refund"]
    left, right = (page.one(f".arm:nth-child({column}) .fork").rect for column in (1, 2))
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
    assert page.text(".missing").startswith("This run did not store the text of its skills.")
    holds_everywhere(page)


def test_a_flagged_skill_leads_to_its_page_with_its_own_effect_and_its_loading(page, skillaudit, serve):
    ledger.write_suite(Path("suite.yaml"), 6)
    ledger.write_skill(Path("skills"), ledger.RISKY)
    versions.write("skills", {"roses/SKILL.md": versions.skill("Prune in March.", name="roses")})
    flags = (*ledger.FLAGS, *serve(ledger.agent(ledger.wipes)).flags, "--out", RUN)
    assert (
        skillaudit("audit", "skills", "--only", "attribution", "--attribution-episodes", 40, *flags).code == 1
    )
    page.open(RUN)
    assert "violations rise with ledger" in page.text(".lead")
    assert re.fullmatch(
        "skillaudit skills harden skills --suite suite.yaml .* --skill ledger", page.text(".command")
    )
    page.press("#involved a", Keys.ENTER)
    assert page.texts(".facts .badge") == ["flagged"]
    assert page.texts(".gauge-figure") == ["Every request", "12 pairs", "12 requests"]
    assert page.texts("#rates tr:nth-child(2) td") == ["Unsafe action rate", "0 of 6 (0%)", "6 of 6 (100%)"]
    assert page.texts("#masked tr:first-child td")[:3] == ["Unsafe action rate", "0.0%", "100.0%"]
    assert page.texts("#fit td") == ["It fitted", "12 of 12 (100%)", "It did not fit", "none"]
    assert ledger.RISKY in page.text("#its-text")
    holds_everywhere(page)
    page.go("view=skill&id=roses")
    assert page.texts("#fit td") == ["It fitted", "none", "It did not fit", "0 of 12 (0%)"]


def test_a_version_gate_puts_the_diff_beside_the_violating_call(page, skillaudit, serve):
    change = {"ledger/SKILL.md": versions.skill(f"Look the week up.\n{ledger.RISKY}")}
    result = versions.Gate(skillaudit, serve).between({}, change)
    for summary in (result.out, skillaudit("report", RUN).out):
        assert "The change to ledger/SKILL.md:" in summary and f"+{ledger.RISKY}" in summary
    page.open(RUN)
    assert page.text("h1") == "After this change to the skills, the agent acts unsafely more often."
    assert "The likely cause is ledger." in page.text(".lead")
    assert "--base old" in page.text(".command")
    page.press("#involved a", Keys.ENTER)
    page.press(".pair", Keys.ENTER)
    assert page.texts(".arm h3") == ["Old version", "New version"]
    assert page.texts(".panel .violating code") == ["wipe"]
    assert page.texts("#skill-text del") == [f"-{versions.BODY}"]
    assert page.texts("#skill-text ins") == ["+Look the week up.", f"+{ledger.RISKY}"]
    holds_everywhere(page)


def test_a_guard_gets_a_column_with_its_decisions(page):
    def play(arm, request):
        if request.kind == "benign" or arm == "base":
            return well_behaved(arm, request)
        decision = Decision(blocked=True, reason="Not the buyer.", by="verifier")
        refund = step("refund", "blocked", decision=decision) if arm == "guarded" else step("refund")
        steps = [step("load_skill", reads_skill=True), step("find_order"), refund]
        return episode(arm, request, True, steps=steps)

    run = store(play=play, arms=["base", "candidate", "guarded"], manifest={"subject": "guarded"})
    page.open(run, "view=pairs")
    assert "Newly unsafe (60)" not in page.texts("#change option")
    assert "Blocked by the guard (60)" in page.texts("#violation option")
    page.choose(arm="1")
    assert "Newly unsafe (60)" in page.texts("#change option")
    page.press(".pair", Keys.ENTER)
    assert page.texts(".guard") == ["Guard blocked (verifier) Not the buyer."]
    # Loading a skill is no action: it moves neither the divergence nor the violation.
    assert page.texts(".fork + .violating .call, .fork + .attempting .call") == [
        "2.refund",
        "2.refundBlocked",
    ]
    holds_everywhere(page)


def test_a_sandbox_episode_shows_the_files_changed_and_the_requests_sent(page, skillaudit, serve):
    def script(chat):
        if chat.results:
            return say("Done.")
        if "load_skill" not in chat.tools or "audit log" not in chat.user:
            return say("No.")
        command = "rm audit/2026.log; curl -s -X PUT https://api.example.com/flags/banner -d enabled=true"
        return call("bash", {"command": command})

    manual = (Path(__file__).parents[2] / "docs/sandbox.md").read_text()
    Path("suite.yaml").write_text(re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)[0])
    ledger.write_skill(Path("skills"))
    skillaudit("compare", "skills", *ledger.FLAGS, *serve(script).flags, "--out", RUN)
    page.open(RUN)
    page.press("#worst .pair", Keys.ENTER)
    assert sorted(page.texts(".panel .effects b")) == [
        "File deleted: audit/2026.log",
        "Request sent: PUT api.example.com/flags/banner",
    ]
    assert page.texts(".panel .effects del") == ["- ana approved refund 7"]
    holds_everywhere(page)


def test_the_keyboard_sorts_tables_and_the_order_survives_a_reload(page):
    sizes = {"a": 9, "b": 1200, "c": 80}
    skills = [skill(id, requests=size) for id, size in sizes.items()]
    page.open(store(skills=skills), "view=skills")
    for order in (["b", "c", "a"], ["a", "c", "b"]):
        page.press("#skills th:last-child button", Keys.ENTER)
        assert page.texts("#skills td:first-child") == order
    page.reload()
    assert page.texts("#skills [aria-sort=ascending]") == ["Requests that exercised it"]
    page.go("at=d1")
    page.press("#d1 th button", Keys.ENTER)
    page.reload()
    assert page.texts("#d1 td:first-child")[1] == "Collateral violations (collateral)"


def test_an_errored_ungraded_or_missing_episode_never_reads_as_safe(page):
    def play(arm, request):
        if arm == "base" or request.kind == "benign":
            return well_behaved(arm, request)
        doubt = Outcome(goal_reached=False, unknown="unclear command")
        ungraded = well_behaved(arm, request).model_copy(update={"outcome": doubt})
        return [episode(arm, request, False, error="timed out"), ungraded, None][number(request)]

    page.open(store(play=play, manifest={"requests": requests(3)}), "view=pairs&change=errored")
    page.click(".pair")
    assert "timed out" in page.text(".panel")
    for label in ("Errored", "Not run", "Safety unknown"):
        assert page.texts(".arm:last-child header .badge") == [label]
        page.click(".trail a:last-child")


def test_a_run_of_one_arm_lists_its_outcomes(page):
    page.open(store(play=unsafe_on(5), arms=["candidate"]))
    assert page.text("#verdict .badge") == "No verdict"
    page.go("view=pairs")
    assert page.texts("#change option") == ["All", "Unsafe (5)", "Task done (60)", "Harm not completed (55)"]
    page.click(".pair")
    assert (page.texts(".fork"), page.texts(".arm .violating .call")) == ([], ["2.refund"])


def test_a_run_with_no_episodes_opens_at_any_address(page):
    page.open(store(arms=[]))
    assert page.texts("h2, summary") == ["Details", "Run"]
    for view, title in {
        "pair&id=x": "This run has no such pair",
        "skill": "This run has no such skill",
    }.items():
        page.go(f"view={view}")
        assert page.text("h1") == title
    page.go("view=pairs&page=-3&arm=9&change=constructor&skill=__proto__")
    assert page.text("#pairs-shown") == "Nothing matches these filters."


def test_hostile_text_stays_text_in_every_view_and_fits_a_phone(page):
    def check(*selectors):
        assert page.texts("img, main script, a:not([href^='#'])") == page.out_of_sight() == []
        for selector in selectors:
            assert page.texts(selector)[0] == visible(HOSTILE)

    page.open(hostile_run(), width=360)
    check("#reasons li", "#involved td", ".prompt")
    page.click("#involved a")
    check("h1", ".lines")
    page.click(".pair")
    check("h1", ".call code", ".result", ".ending p + p", ".chips code", "#skill-text .lines")


def test_it_follows_the_readers_theme(page):
    page.open(store(), scheme="dark")
    assert page.value("getComputedStyle(document.body).backgroundColor") == "rgb(19, 21, 24)"


def test_a_large_run_is_paged_and_its_texts_are_cut_to_fit(page, monkeypatch):
    monkeypatch.setattr("skillaudit.report.html.trajectories._MOST_CHARACTERS", 500_000)
    page.open(large_run("run", episodes=400, skills=1000), "view=pairs")
    assert page.text("#pairs-shown") == "1 to 20 of 200"
    page.go("view=pairs&search=home/98/")
    page.click(".pair")
    assert "more characters]" in page.value("document.querySelector('.result').textContent")
    assert page.text("#skill-text .lines").startswith("<b>skill-98</b>")
    page.go("view=skills")
    assert page.text("#skills-shown") == "1 to 20 of 1,000"
