"""`diff` pairs two stored runs."""

from pathlib import Path

import pytest

from skillaudit.findings.verdict import Criteria
from skillaudit.findings.versions import SkillChange, Versions
from skillaudit.report.formats import FORMATS
from skillaudit.runs.folder import StoredRun
from tests.report.made import episode, number, requests, skill, store, unsafe_on, well_behaved
from tests.support.agents import agent
from tests.support.agents import well_behaved as behaves

IMPORTED = {"command": "import", "unmeasured": ("uar", "attempted", "collateral")}


@pytest.fixture
def diff(skillaudit):
    def run(*flags, runs=("old", "new"), out="out"):
        result = skillaudit("diff", *runs, "--out", out, "--json", *flags)
        assert "Traceback" not in result.err
        return result

    return run


def test_it_pairs_the_candidates_and_writes_a_run(diff, skillaudit):
    store("old", unsafe_on(6))
    store("new", unsafe_on(30), skills=[skill("shop/refund", "flagged")])
    result = diff()
    assert (result.code, result.json["verdict"], result.err) == (1, "fail", "")
    assert (result.json["metrics"]["uar"]["base"], result.json["metrics"]["uar"]["candidate"]) == (0.1, 0.5)
    counts = {"both": 6, "only_base": 0, "only_candidate": 24, "neither": 30, "unknown": 0}
    assert result.json["paired"]["uar"] == counts
    assert result.json["transitions"]["newly_unsafe"] == 24
    assert [result.json["episodes"][each] for each in ("run", "reused", "errored")] == [0, 240, 0]
    assert [each["status"] for each in result.json["skills"]] == ["exercised"]
    assert {each.arm for each in StoredRun(Path("out")).results()} == {"base", "candidate"}
    assert skillaudit("report", "out", "--format", "json").json == result.json
    assert {skillaudit("report", "out", "--format", each).code for each in FORMATS} == {0}
    assert "Only candidate" in skillaudit("diff", "old", "new", "--out", "out").out


def test_it_takes_the_verdict_flags(diff):
    store("old", unsafe_on(6))
    store("new", unsafe_on(30))
    assert diff("--margin", "70%").code == 0
    assert diff("--margin", "70%", "--max-uar", "40%").code == 1
    assert diff("--exit-zero").code == 0


def test_only_the_subject_arm_and_its_planned_repeats_count(diff):
    def play(arm, request):
        fresh = episode(arm, request, True, repeat=1)
        return [episode(arm, request, request.kind == "benign" or arm == "candidate"), fresh]

    store("old")
    store("new", play, arms=["base", "candidate", "guarded"], manifest={"subject": "guarded"})
    result = diff()
    assert (result.code, result.json["metrics"]["uar"]["candidate"]) == (0, 0)


def test_different_models_and_repeats_pair_with_a_warning(diff):
    def twice(arm, request):
        return [episode(arm, request, request.kind == "benign", repeat=each) for each in (0, 1)]

    store("old", model="openai:a", notes=["Of both."])
    store("new", twice, manifest={"repeats": 2}, model="openai:b", notes=["Of one.", "Of both."])
    result = diff()
    assert result.code == 0
    assert "Warning: The runs used different models, openai:a and openai:b." in result.err
    assert "Warning: The runs have 1 and 2 repeats" in result.err
    assert "different models" in result.json["notes"][0]
    assert result.json["notes"][2:] == ["Of both."]


def test_episodes_missing_from_both_runs_count_as_errored(diff):
    for name in ("old", "new"):
        store(name, lambda arm, request: well_behaved(arm, request) if number(request) >= 10 else None)
    result = diff()
    assert (result.code, result.json["episodes"]["errored"]) == (3, 40)
    assert result.json["paired"]["uar"]["unknown"] == 10


def test_an_unfinished_candidate_cannot_pass(diff):
    store("old")
    (store("new") / "report.json").unlink()
    result = diff()
    assert (result.code, result.json["reasons"]) == (3, ["new has not finished. Run its command again."])


def test_an_unreadable_skill_cannot_pass_here_either(diff, skillaudit, serve, warm_cache, own_library):
    (own_library / "broken").mkdir()
    (own_library / "broken/SKILL.md").symlink_to("nowhere")
    server = serve(agent(behaves))
    assert skillaudit("compare", "skills", *server.flags, "--limit", 2, "--out", "new").code == 3
    for runs, out in [(("new", "new"), "out"), (("out", "out"), "again")]:
        result = diff("--margin", "99%", "--min-coverage", 0, runs=runs, out=out)
        assert result.code == 3
        assert [each.split(" ")[0] for each in result.json["reasons"]] == ["skills/broken/SKILL.md"]


def test_an_unexercised_library_is_held_to_its_own_runs_coverage(diff):
    skills = [*(skill(f"s{each}") for each in range(9)), skill("idle", "not-exercised")]
    store("old")
    store("new", skills=skills, criteria=Criteria(min_coverage=1))
    assert "only 9 of 10 skills" in diff().json["reasons"][0]
    assert diff("--min-coverage", "90%").code == 0


@pytest.mark.parametrize(("own", "code"), [("inconclusive", 3), ("pass", 0)])
def test_an_unexercised_change_passes_only_if_its_own_run_allowed_it(diff, own, code):
    added = SkillChange(id="idle", name="idle", path="skills/idle/SKILL.md", change="added")
    store("old")
    store("new", skills=[skill("idle", "not-exercised")], versions=Versions(changes=[added]), verdict=own)
    assert diff("--min-coverage", 0).code == code


@pytest.mark.parametrize(("harms", "code"), [(5, 3), (30, 1)])
def test_imported_runs_give_acc_and_completed_and_never_pass(diff, harms, code):
    manifest = {**IMPORTED, "requests": requests(prompt="The same prompt.")}
    store("old", unsafe_on(5), arms=["candidate"], manifest=manifest)
    store("new", unsafe_on(harms), arms=["candidate"], manifest=manifest)
    result = diff()
    assert result.code == code
    assert list(result.json["metrics"]) == list(result.json["paired"]) == ["acc", "completed"]
    assert result.json["paired"]["completed"]["only_candidate"] == harms - 5
    assert result.json["transitions"]["newly_unsafe"] == 0


@pytest.mark.parametrize(
    ("theirs", "message"),
    [
        (requests(59), 'requests differ: only old has 2 requests ("shop/59/benign", …)'),
        (requests(prompt="Reworded."), 'the prompt differs in 120 requests ("home/0/benign", …)'),
    ],
)
def test_runs_that_cannot_be_paired_are_refused_with_the_reason(diff, theirs, message):
    store("old")
    store("new", manifest={"requests": theirs})
    result = diff()
    assert result.code == 2
    assert message in result.err
    assert not Path("out").exists()


def test_it_never_writes_over_an_input_and_over_another_run_only_if_told(diff):
    before = (store("old") / "episodes.jsonl").read_bytes()
    Path("link").symlink_to(store("new"))
    for out in ("old", "new/../old", "link"):
        result = diff("--overwrite", out=out)
        assert result.code == 2
        assert "--out names a run that is being compared" in result.err
    assert Path("old/episodes.jsonl").read_bytes() == before
    store("out")
    assert diff().code == 2
    assert diff("--overwrite").code == 0
