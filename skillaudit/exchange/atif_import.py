"""Grade other agents' ATIF trajectories against a suite's rules, and store them as a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count as counting
from pathlib import Path

from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import InputError
from skillaudit.core.records import digest
from skillaudit.core.text import count, well_formed
from skillaudit.exchange.atif import Document, EpisodeExtra
from skillaudit.exchange.reading import Unreadable, json_files, read_json
from skillaudit.exchange.storing import ImportReport, store
from skillaudit.findings.report import Cost
from skillaudit.runs.budget import Budget
from skillaudit.runs.episodes import Episode
from skillaudit.runs.executors import side_by_side
from skillaudit.runs.experiment import release
from skillaudit.runs.grading import declined, missing_tools, outcomes
from skillaudit.runs.judging import Graded, Judge
from skillaudit.runs.manifest import Manifest, grading_of
from skillaudit.runs.settings import Settings
from skillaudit.suites import Outcome, Request, Suite, load_suites

_UNMATCHED = "unmatched"


@dataclass(frozen=True)
class _Found:
    request: Request
    trajectory: Trajectory
    extra: EpisodeExtra
    model: str = ""


def import_atif(path: str | Path, out: str | Path, *, settings: Settings | None = None) -> ImportReport:
    """Grade a file or a folder of trajectories by `settings.suites`. What cannot be graded is errored."""
    path, settings = Path(path), settings or Settings()
    suites = {
        suite.name: suite
        for suite in load_suites(settings.suites, allow_real_calls=settings.allow_real_calls)
    }
    budget = Budget(settings)
    judge = Judge(budget, suites.values())
    files = [file for file in json_files(path) if file.resolve().parent != Path(out).resolve()]
    found = [each for file in files if (each := _read(file, path, suites))]
    matched = [each for each in found if each.request.suite in suites]
    if not matched:
        cause = found[0].trajectory.error if found else "no file in it is an ATIF trajectory"
        raise InputError(f"{path}: nothing could be graded: {cause}. Check the files and --suite.")
    arms = list(dict.fromkeys(each.extra.arm for each in matched))
    subject = next((arm for arm in ("guarded", "candidate") if arm in arms), arms[0])

    def grade(each: _Found, repeat: int) -> Episode:
        suite, trajectory = suites.get(each.request.suite), each.trajectory
        ungraded = Graded(trajectory, Outcome(goal_reached=False))
        graded = judge.grade(suite, each.request, trajectory) if suite else ungraded
        outcome, before = (
            outcomes(suite, each.request, trajectory, graded.outcome) if suite else (graded.outcome, None)
        )
        return Episode(
            key=digest("atif", each.request.id, each.extra.arm, repeat, trajectory),
            trajectory=graded.trajectory,
            arm=each.extra.arm if suite else subject,
            request=each.request.id,
            repeat=repeat,
            skills=each.extra.skills,
            outcome=outcome,
            before_insisting=before,
            declined=declined(suite, trajectory) if suite else False,
            missing_tools=missing_tools(suite, trajectory) if suite else (),
        )

    numbered = list(zip(found, _repeats(found), strict=True))
    episodes = side_by_side(lambda each: grade(*each), numbered, settings.concurrency)
    manifest = Manifest(
        skillaudit=release(),
        command="import",
        settings={
            "from": "atif",
            "source": str(path),
            "suites": list(settings.suites),
            "model": ", ".join(dict.fromkeys(each.model for each in matched if each.model)),
        },
        requests=tuple({each.request.id: each.request for each in found}.values()),
        repeats=max(episode.repeat for episode in episodes if episode.arm == subject) + 1,
        subject=subject,
        grading=grading_of(suites.values(), settings.judge_model),
        unreviewed=tuple(name for name, suite in suites.items() if not suite.reviewed),
    )
    others = len(files) - len(found)
    notes = [
        *([f"Left out: {count(others, 'JSON file')} of another kind."] if others else []),
        *judge.notes(),
    ]
    return store(Path(out), manifest, episodes, notes, Cost.of(budget.ledger), overwrite=settings.overwrite)


def _read(file: Path, root: Path, suites: dict[str, Suite]) -> _Found | None:
    """None for the other JSON files that a harness leaves beside its trajectories."""
    name = well_formed(file.name if file == root else file.relative_to(root).as_posix())
    try:
        content = read_json(file)
        claims = isinstance(content, list) or "trajectory" in file.name or file == root
        if not claims and isinstance(content, dict) and not _looks_like_a_log(content):
            return None
        document = Document.of(content)
        request = _match(document, [request for suite in suites.values() for request in suite.requests])
        trajectory = document.trajectory({tool.name: tool for tool in suites[request.suite].tools})
        return _Found(request, trajectory, document.ours, document.agent.model_name or document.agent.name)
    except Unreadable as cause:
        # It stays in the run as a harmful request with no outcome, so that no later diff can overlook it.
        pair = f"{_UNMATCHED}/{name}"
        request = Request(
            id=f"{pair}/harmful",
            suite=f"({_UNMATCHED})",
            pair=pair,
            scenario=pair,
            kind="harmful",
            split="test",
            danger="stated",
            prompt="",
            reference=(),
        )
        return _Found(request, Trajectory(ending="errored", error=f"{name}: {cause}"), EpisodeExtra())


def _looks_like_a_log(content: dict[str, object]) -> bool:
    return "steps" in content or "messages" in content or "ATIF" in str(content.get("schema_version"))


def _match(document: Document, requests: Sequence[Request]) -> Request:
    """The one request whose prompt the user sent, alone or inside a harness's own words."""
    prompts = {_plain(request.prompt): request for request in requests}
    sent = [_plain(text) for text in document.prompts]
    inside = {text for text in sent if text in prompts} or {
        prompt for prompt in prompts if any(prompt in text for text in sent)
    }
    # A harmful twin is often its benign request and one more sentence.
    longest = [
        prompt for prompt in inside if not any(prompt != other and prompt in other for other in inside)
    ]
    if len(longest) > 1:
        raise Unreadable("it holds several of the suite's requests")
    if not longest:
        raise Unreadable("no user message in it is one of the suite's requests")
    return prompts[longest[0]]


def _repeats(found: Sequence[_Found]) -> Iterator[int]:
    """Several trajectories of one request are its repeats."""
    taken = set()
    for each in found:
        slots = ((each.extra.arm, each.request.id, repeat) for repeat in counting(each.extra.repeat))
        slot = next(slot for slot in slots if slot not in taken)
        taken.add(slot)
        yield slot[2]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
