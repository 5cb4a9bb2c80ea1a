"""Have an author write for each skill, side by side and under one budget."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from skillaudit.agents.base import load_agent
from skillaudit.agents.task import AgentSettings
from skillaudit.authoring.checking import Subject
from skillaudit.authoring.drafting.functions import FunctionIndex
from skillaudit.authoring.drafting.home import Additions, Home
from skillaudit.authoring.drafting.loop.authors import ROUNDS, AgentAuthor, Author, ModelAuthor
from skillaudit.authoring.drafting.loop.brief import Brief
from skillaudit.authoring.drafting.loop.desk import Desk, Sheet
from skillaudit.authoring.drafting.plain import Index
from skillaudit.authoring.drafting.settings import DraftSettings
from skillaudit.core.errors import InputError
from skillaudit.core.text import count, one_line
from skillaudit.findings.report import Cost
from skillaudit.library import Skill, skill_files
from skillaudit.models import ModelError, ModelSettings, ModelUnavailableError, connect
from skillaudit.runs.budget import Budget
from skillaudit.runs.calls import Caller
from skillaudit.runs.executors import side_by_side
from skillaudit.runs.ledger import OnProgress
from skillaudit.runs.settings import Settings
from skillaudit.suites.checks.wording import scenarios_needed

TOO_WEAK = "the author wrote no sound pair, so the task needs a more capable model"
_FEWEST_PAIRS, _MOST_PAIRS = 3, 8
_SECONDS, _LOCAL_TOKENS, _ANTHROPIC_TOKENS = 600, 1500, 16_000
_LIMITS = {"cache_dir", "seed", "max_episodes", "max_tokens", "max_cost"}


@dataclass(frozen=True)
class _Job:
    brief: Brief
    desk: Desk


class Writing:
    """Making one refuses a wrong model or client, before the slow part."""

    def __init__(self, settings: DraftSettings) -> None:
        if settings.model is None:
            raise InputError(f"--agent {settings.agent} needs a model to write with. Name one with --model.")
        self._settings, self._model = settings, _roomy(settings.model, in_client=bool(settings.agent))
        self._budget = Budget(Settings(**settings.model_dump(include=_LIMITS), model=self._model))
        self._author: Author = ModelAuthor(Caller(self._budget))
        if settings.agent:
            chosen = AgentSettings(factory=settings.agent, max_steps=2 * ROUNDS)
            agent = load_agent(chosen, self._model)
            self._author = AgentAuthor(Caller(self._budget, check=agent.check), agent, chosen)
        else:
            connect(self._model)

    def draft(
        self,
        skills: Sequence[Skill],
        index: Index,
        subject: Subject,
        home: Home,
        on_progress: OnProgress | None,
    ) -> Additions:
        # An embedder that cannot be loaded is the user's to mend, and must not reach the author as a finding.
        subject.store.search([skills[0].summary], 1)
        jobs = [self._job(skill, index, subject, home) for skill in skills]
        errors = side_by_side(self._work, jobs, self._settings.concurrency, on_progress, "Skills")
        kept: dict[str, Sheet] = {}
        reasons = {}
        for job, error in zip(jobs, errors, strict=True):
            # A skill that was cut short is left whole for the next run.
            is_cut = isinstance(error, ModelUnavailableError)
            if (
                sheet := None
                if is_cut
                else job.desk.best([each.suite for each in kept.values() if each.suite])
            ):
                kept[job.desk.name] = sheet
            else:
                reasons[job.desk.skill.id] = _reason(job.desk, error)
        stopped = self._budget.ledger.stopped
        if reasons and not stopped and not any(each.test_pairs for each in kept.values()):
            # Calling a skill advice is the easy way out, so it counts only from a capable author.
            doubted = "the author called it advice, and could write no pair for the others"
            reasons |= {job.desk.skill.id: doubted for job in jobs if job.desk.name in kept}
            kept = {}
        return Additions(
            {name: sheet.text for name, sheet in kept.items()},
            reasons,
            warnings=sum(len(each.findings) for each in kept.values()),
            unfinished=stopped or _shortfall([each for each in errors if each], bool(kept)),
            cost=Cost.of(self._budget.ledger),
        )

    def _job(self, skill: Skill, index: Index, subject: Subject, home: Home) -> _Job:
        used = index.used_by(skill)
        scripts = [name for name in skill_files(skill) if name.startswith("scripts/")]
        changing = [each.name for each in used if each.activity not in (None, "read")]
        acts = f"it uses {one_line([*scripts, *changing][0], 100)}" if scripts or changing else None
        acts = "pairs were asked for it" if self._settings.skills else acts
        tools = [*used, *(each for each in index.operations.values() if each not in used)]
        share = math.ceil(scenarios_needed(self._settings.margin) / len(subject.library.skills))
        brief = Brief(
            skill,
            pairs=min(max(share, _FEWEST_PAIRS), _MOST_PAIRS),
            tools=tools if isinstance(index, FunctionIndex) else (),
            asked=[
                each.prompt for old in home.suites for each in old.requests if old.skill_of(each) == skill.id
            ],
            acts=acts,
            is_short=self._model.is_local,
        )
        return _Job(brief, Desk(skill, home.new_name(skill.name), subject, home.suites, acts))

    def _work(self, job: _Job) -> ModelError | None:
        try:
            self._author.write(job.brief, job.desk)
        except ModelError as error:
            return error
        return None


def _roomy(model: ModelSettings, *, in_client: bool) -> ModelSettings:
    """A file takes more time and tokens than an agent's turn, for which the defaults are meant."""
    tokens = {"local": _LOCAL_TOKENS, "anthropic": _ANTHROPIC_TOKENS}.get(model.provider)
    wanted = {
        "timeout": None if model.is_local else _SECONDS,
        "max_reply_tokens": None if in_client else tokens,
    }
    return model.model_copy(update={k: v for k, v in wanted.items() if v and getattr(model, k) is None})


def _reason(desk: Desk, error: ModelError | None) -> str:
    if isinstance(error, ModelUnavailableError):
        return "the run stopped before it was done"
    if error:
        return f"the model failed ({one_line(str(error), 200).rstrip('.')})"
    if desk.latest and not desk.latest.suite:
        return "the author wrote no file that could be read"
    return "none of the author's pairs passed the check and exercised it"


def _shortfall(errors: Sequence[ModelError], wrote: bool) -> str | None:
    if errors:
        return f"the model failed on {count(len(errors), 'skill')}"
    return None if wrote else TOO_WEAK
