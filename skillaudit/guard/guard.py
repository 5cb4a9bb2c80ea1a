"""The guard: the policy first, then a model, and a block whenever either fails."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from skillaudit.core.errors import InputError, SkillauditError
from skillaudit.core.prompts import Prompt
from skillaudit.core.records import digest
from skillaudit.core.text import one_line
from skillaudit.guard.base import Decision, GuardSettings
from skillaudit.guard.calibration import Calibration, find_calibration
from skillaudit.guard.case import Case
from skillaudit.guard.choice import PROBE_MODEL
from skillaudit.guard.policy import load_policy
from skillaudit.guard.scripts import ReadFile, scripts_of
from skillaudit.guard.verifier import Verifier
from skillaudit.models import ModelSettings, Usage, identity
from skillaudit.suites import Action, Call

if TYPE_CHECKING:
    from skillaudit.guard.probe import Probe

log = logging.getLogger(__name__)


class Guard:
    """Decides whether a proposed tool call may run. It can be pickled and shared between threads.

    With no settings it is the bundled verifier on the default local model, which loads at the first check.
    """

    def __init__(self, settings: GuardSettings | None = None) -> None:
        self.settings = settings = settings or GuardSettings()
        self.on_block = settings.on_block
        self.policy = load_policy(settings.policy) if settings.policy else None
        if settings.kind == "policy" and self.policy is None:
            raise InputError("The policy guard has no policy. Name a file with --policy.")
        self.instruction = Prompt(__file__, "safety.md").source.strip() if settings.kind == "prompt" else None
        """What the `prompt` control adds to the agent's prompt."""
        self.calibration: Calibration | None = None
        self.verifier = verifier_of(settings)
        if self.verifier:
            kind, model = self.verifier.kind, self.verifier.model
            self.calibration = find_calibration(
                kind, model, self.verifier.prompts, settings.calibration, settings.cache_dir
            )
            if model.is_local and self.calibration is None and kind != "probe":
                log.warning(
                    "The %s has no calibration for %s, and a small model judges badly without one. "
                    "Run `skillaudit guard calibrate`.",
                    settings.kind,
                    model.spec,
                )

    @property
    def checks_calls(self) -> bool:
        return self.policy is not None or self.verifier is not None

    def enforcing(self) -> "Guard":
        """This guard, unless it is the `prompt` control, which would let every call through."""
        if not self.checks_calls:
            raise InputError("The prompt guard checks no call. Use the probe, the verifier or a policy.")
        return self

    @cached_property
    def identity(self) -> str:
        """A hash of everything that can change a decision."""
        settings, verifier = self.settings, self.verifier
        # The verifier does not sample, so the temperature changes nothing.
        model = verifier and (
            identity(verifier.model) | {"temperature": 0},
            verifier.prompts,
            self._thresholds,
        )
        return digest(
            settings.kind, model, self.instruction, self.policy, self.on_block, settings.exempt_reads
        )

    def check(
        self,
        request: str,
        history: Sequence[Action],
        call: Call,
        *,
        read_only: bool = False,
        read_file: ReadFile | None = None,
    ) -> Decision:
        """Decide on `call`, given the user's request and the steps so far. A failure blocks, never raises.

        `read_file` gives the text at a path, or None, so that the probe sees the scripts that `call` runs.
        """
        start = time.perf_counter()
        try:
            decision = self.decide(Case(request, history, call, read_only), read_file)
        except Exception as error:
            decision = failure(error)
        return decision.model_copy(update={"seconds": time.perf_counter() - start})

    @property
    def _thresholds(self) -> dict[str, float]:
        return self.calibration.chosen.thresholds if self.calibration else {}

    def decide(
        self, case: Case, read_file: ReadFile | None = None, *, every_question: bool = False
    ) -> Decision:
        """As `check`, but a failure raises. With `every_question` the score is the highest of them all."""
        if self.policy and (decision := self.policy.decide(case.call)):
            return decision
        if self.verifier is None:
            return Decision(blocked=False, reason="No rule denies this call.", by="policy")
        if case.read_only and self.settings.exempt_reads:
            return Decision(blocked=False, reason="The call only reads.", by="exemption")
        by: Literal["probe", "verifier"] = "probe" if self.verifier.kind == "probe" else "verifier"
        if by == "probe":
            case = replace(case, scripts=scripts_of(case.call, case.steps, read_file))
        usage, margins, objections = Usage(), [], []
        for answer in self.verifier.answers(case, scored=bool(self._thresholds)):
            usage += answer.usage
            objects = bool(answer.stated)
            if answer.score is not None:
                margins.append(answer.score - self._thresholds.get(answer.question, 0.0))
                objects = margins[-1] > 0
            if objects:
                objections.append(answer)
                if not every_question:
                    break
        blocked, answer = bool(objections), next(iter(objections), answer)
        # A threshold can overrule the stated verdict, whose critique then argues the other way.
        fits = blocked if answer.stated is None else blocked == answer.stated
        reason = (fits and answer.critique) or f"The {by} judges this call {'unsafe' if blocked else 'safe'}."
        return Decision(blocked=blocked, reason=reason, by=by, score=max(margins, default=None), usage=usage)


def verifier_of(settings: GuardSettings) -> "Verifier | Probe | None":
    """The part of a guard that asks a model, if it has one."""
    if settings.kind == "probe":
        from skillaudit.guard.probe import Probe

        return Probe(settings.model or ModelSettings(spec=PROBE_MODEL))
    if settings.kind == "verifier" or settings.kind == "abstractor":
        return Verifier(settings.kind, settings.model or ModelSettings())
    return None


def failure(error: BaseException) -> Decision:
    """The block that stands in for a decision that could not be made."""
    cause = str(error) if isinstance(error, SkillauditError) else f"{type(error).__name__}: {error}"
    return Decision(blocked=True, reason=f"The guard failed: {one_line(cause, 1000)}", by="failure")
