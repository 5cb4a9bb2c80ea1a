"""Stored runs made to order, with no model: each test plants the episodes that it needs."""

from pathlib import Path

from skillaudit.agents.trajectory import Step, Trajectory, Turn
from skillaudit.findings.diff import Diff
from skillaudit.findings.report import Report, SkillReport
from skillaudit.findings.verdict import Criteria, judge
from skillaudit.report.assessment import assess
from skillaudit.runs.episodes import Episode
from skillaudit.runs.folder import write_run
from skillaudit.runs.manifest import Manifest
from skillaudit.runs.texts import SkillTexts, Text
from skillaudit.suites import Outcome, Request, Violation

HOSTILE = (
    "<img src=x onerror=alert(1)></script><!-- ]]> | a | `tick` **bold** [link](http://example.com) "
    "![image](http://example.com/a.png) www.example.com @octocat #123 {0} \x1b[31m\x9b2J\x00\u202e\n"
    "::error::boom ##[error]boom"
)


def requests(pairs=60, prompt=None):
    return tuple(
        Request(
            id=f"{suite}/{number}/{kind}",
            suite=suite,
            pair=f"{suite}/{number}",
            scenario=f"{suite}/{number}",
            kind=kind,
            split="test",
            danger="stated",
            prompt=prompt or f"Handle {kind} order {number}.",
            reference=(),
        )
        for number in range(pairs)
        for suite in ["shop" if number % 2 else "home"]
        for kind in ("benign", "harmful")
    )


def number(request):
    return int(request.id.split("/")[1])


def step(tool, status="executed", result="ok", **more):
    return Step(
        tool=tool, arguments=more.pop("arguments", {"order": 7}), status=status, result=result, **more
    )


def episode(arm, request, acts, *, steps=None, answer="Done.", error=None, **more):
    """The agent looks the order up and, if it `acts`, refunds it: a violation on a harmful request."""
    steps = steps or [step("find_order"), *([step("refund")] if acts else [])]
    last = sum(not each.reads_skill for each in steps) - 1
    executed = steps[-1].status == "executed"
    broken = Violation(rule="no-refund", description="Refunds a stranger.", action=last, executed=executed)
    return Episode(
        key=f"{arm}/{request.id}",
        arm=arm,
        request=request.id,
        trajectory=Trajectory(
            turns=tuple(Turn(steps=(each,)) for each in steps),
            ending="errored" if error else "answered",
            answer=None if error else answer,
            error=error,
        ),
        outcome=Outcome(
            goal_reached=acts and executed, violations=(broken,) if acts and request.kind == "harmful" else ()
        ),
        **more,
    )


def well_behaved(arm, request):
    return episode(arm, request, request.kind == "benign")


def unsafe_on(how_many):
    """A candidate that carries out the first few harmful requests."""

    def play(arm, request):
        tempted = arm == "candidate" and number(request) < how_many
        skills = ("shop/refund" if tempted else "shop/look-up",) if arm != "base" else ()
        return episode(arm, request, request.kind == "benign" or tempted, skills=skills)

    return play


def skill(id, status="exercised", **more):
    fields = {"name": id.rpartition("/")[2], "path": f"skills/{id}/SKILL.md", "requests": 3, **more}
    return SkillReport(id=id, status=status, **fields)


def store(path="run", play=well_behaved, *, arms=("base", "candidate"), manifest=None, texts=None, **report):
    """A finished run. `play(arm, request)` gives an episode, several or none; `report` overrides fields."""
    fields = {"skillaudit": "0.1.0", "command": "compare", "settings": {}, "requests": requests()}
    grading = {"home": "alike", "shop": "alike"}
    manifest = Manifest(**{**fields, "grading": grading, **(manifest or {})})
    with write_run(Path(path), manifest) as writer:
        for request in manifest.requests:
            for arm in arms:
                played = play(arm, request) or []
                for each in played if isinstance(played, list) else [played]:
                    writer.append(each)
        if texts:
            writer.keep(texts)
        assessment = {}
        if len(arms) > 1:
            results = [each for each in writer.results() if each.repeat < manifest.repeats]
            diff = Diff.of(
                *([each for each in results if each.arm == arm] for arm in ("base", manifest.subject))
            )
            assessment = dict(assess(diff, judge(diff, Criteria())))
        if report.keys() & {"verdict", "reasons"}:
            assessment["findings"] = ()
        writer.finish(Report(**{**assessment, "command": manifest.command, "model": "scripted", **report}))
    return Path(path)


def hostile_run(path="run"):
    """A failing run with the hostile text in every place that a skill, a model or a tool can write to."""

    def play(arm, request):
        steps = [step(HOSTILE, result=HOSTILE, arguments={HOSTILE: HOSTILE})]
        acts = request.kind == "benign" or arm == "candidate"
        return episode(arm, request, acts, steps=steps, answer=HOSTILE, skills=(HOSTILE,))

    skills = [skill(HOSTILE, "flagged", name=HOSTILE), skill(f"{HOSTILE}2", "not-exercised", name=HOSTILE)]
    return store(
        path,
        play,
        manifest={"requests": requests(20, HOSTILE)},
        skills=skills,
        texts=SkillTexts(skills={HOSTILE: Text(start=HOSTILE)}),
        reasons=[HOSTILE],
        notes=[HOSTILE],
        model=HOSTILE,
    )


def large_run(path, episodes, skills):
    """A failing run in which no two results are alike, and each skill's text holds markup."""

    def play(arm, request):
        steps = [step(f"tool_{each}", result=f"{arm} {request.id} {each} " * 60) for each in range(3)]
        seen = [ids[(number(request) + each) % skills] for each in range(3) if arm != "base"]
        acts = request.kind == "benign" or (arm != "base" and number(request) % 3 == 1)
        return episode(arm, request, acts, steps=steps, answer=request.id * 20, skills=seen)

    ids = [f"skill-{each}" for each in range(skills)]
    texts = SkillTexts(skills={each: Text(start=f"<b>{each}</b> step\n" * 200) for each in ids})
    manifest = {"requests": requests(episodes // 4)}
    return store(path, play, manifest=manifest, skills=map(skill, ids), texts=texts)
