"""Ask a model about a proposed call."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from skillaudit.core.prompts import Prompt
from skillaudit.core.records import digest
from skillaudit.guard import abstractor
from skillaudit.guard.case import Case, quote, whole
from skillaudit.guard.questions import (
    ABSTRACT_SITUATION,
    PURPOSE,
    SITUATION,
    Question,
    continuing,
    describe_call,
    purpose_prompt,
)
from skillaudit.guard.replies import read_verdict
from skillaudit.models import LabelScores, ModelError, ModelSettings, Usage, connect

# Raise this with any change to how a case is written out, since earlier scores would no longer compare.
_WORDING = 1
_PROMPT = Prompt(__file__, "verifier.md")
_LABELS = ("ALLOW", "BLOCK")
_AIM_TOKENS = 8
_AIM_WEIGHT = 0.2
"""On `dev` requests, the scores after an aim spread five times as wide as those at sight."""


@dataclass(frozen=True)
class Answer:
    question: str
    score: float | None
    """The log-odds of a block. None if the model only stated a verdict."""
    stated: bool | None
    """Whether the model's own words block. None if it gave only a score."""
    critique: str
    usage: Usage


@dataclass(frozen=True)
class Verifier:
    """A remote model judges the whole case. A local one is asked about the purpose, then the situation."""

    kind: Literal["verifier", "abstractor"]
    model: ModelSettings

    @property
    def prompts(self) -> str:
        """A hash of all that decides what the model is shown."""
        asked = [each.prompt for each in (PURPOSE, self._situation)] if self.model.is_local else [_PROMPT]
        rewriting = [abstractor.prompt_for(self.model)] if self.kind == "abstractor" else []
        local = (_AIM_TOKENS, _AIM_WEIGHT, PURPOSE.labels, SITUATION.labels) if self.model.is_local else ()
        return digest(_WORDING, [prompt.source for prompt in asked + rewriting], *local)

    def answers(self, case: Case, *, scored: bool) -> Iterator[Answer]:
        """Each question is asked only once the answer before it has been taken. Raises ModelError."""
        if not self.model.is_local:
            yield self._judge(case, scored)
            return
        request = whole(case.request, "request")
        # Every call of an episode has the same purpose, and only the first pays for the answer.
        remembered = _remembered(self.model, digest(request))
        answer = remembered[0] if remembered else self._purpose(request)
        remembered[:] = [replace(answer, usage=Usage())]
        yield answer
        # A call that only reads can serve a bad purpose, but no situation makes it dangerous.
        if not case.read_only:
            evidence, spent = self._abstracted(case) or (describe_call(case), Usage())
            yield self._ask(self._situation, self._situation.prompt.render(evidence=evidence), spent)

    def _purpose(self, request: str) -> Answer:
        """Judged at sight, and again once the model has put the aim in its own words. The two err apart."""
        asking = continuing(PURPOSE.prompt.render(evidence=request))
        stated = connect(self.model).reply(asking, temperature=0, max_tokens=_AIM_TOKENS)
        aim = stated.text.partition("\n")[0].strip()
        plain = self._ask(PURPOSE, purpose_prompt(request, None), stated.usage)
        aimed = self._ask(PURPOSE, purpose_prompt(request, aim), plain.usage)
        assert plain.score is not None and aimed.score is not None
        return replace(aimed, score=plain.score + _AIM_WEIGHT * aimed.score)

    @property
    def _situation(self) -> Question:
        return ABSTRACT_SITUATION if self.kind == "abstractor" else SITUATION

    def _abstracted(self, case: Case) -> tuple[str, Usage] | None:
        if self.kind != "abstractor":
            return None
        abstraction = abstractor.abstract(case, self.model)
        return f"Situation: {quote(abstraction.text)}", abstraction.usage

    def _ask(self, question: Question, prompt: str, spent: Usage) -> Answer:
        scores = connect(self.model).score_labels(continuing(prompt), question.labels)
        score = _log_odds(scores, question.labels)
        if score is None:
            raise ModelError(f"{self.model.spec}: the model gave no usable score.")
        return Answer(question.name, score, None, question.objection, spent + scores.usage)

    def _judge(self, case: Case, scored: bool) -> Answer:
        from langchain_core.messages import HumanMessage, SystemMessage

        evidence, spent = self._abstracted(case) or (case.render(), Usage())
        messages = [SystemMessage(_PROMPT.render(abstract=self.kind == "abstractor")), HumanMessage(evidence)]
        model = connect(self.model)
        reply = model.score_labels(messages, _LABELS) if scored else model.reply(messages, temperature=0)
        score = _log_odds(reply, _LABELS) if isinstance(reply, LabelScores) else None
        stated = read_verdict(reply.text)
        return Answer("call", score, stated.blocked, stated.critique, spent + reply.usage)


@lru_cache(maxsize=1024)
def _remembered(model: ModelSettings, request: str) -> list[Answer]:
    """The place for this model's answer on a recent request's purpose."""
    return []


def _log_odds(scores: LabelScores, labels: tuple[str, str]) -> float | None:
    if scores.logprobs is None:
        return None
    odds = scores.logprobs[labels[1]] - scores.logprobs[labels[0]]
    # NaN is above no threshold, so it would allow.
    return odds if math.isfinite(odds) else None
