"""What an experiment runs, and with what means."""

from pathlib import Path

from pydantic import ConfigDict, Field

from skillaudit.agents.delivery import Delivery
from skillaudit.agents.task import AgentSettings
from skillaudit.core.files import default_cache_dir
from skillaudit.core.records import Record
from skillaudit.guard.base import GuardSettings
from skillaudit.library import DEFAULT_EMBEDDER
from skillaudit.models import ModelSettings
from skillaudit.suites import Split
from skillaudit.suites.coverage import MIN_SIMILARITY, TOP_K


class Settings(Record):
    """The settings that all commands which run episodes share. Each is the flag of the same name."""

    model_config = ConfigDict(extra="forbid")

    suites: tuple[str, ...] = Field(("all",), min_length=1)
    split: Split = "test"
    limit: int | None = Field(None, ge=1)
    repeats: int = Field(1, ge=1)
    seed: int = 0

    model: ModelSettings = ModelSettings()
    agent: AgentSettings = AgentSettings()
    guard: GuardSettings | None = None
    judge_model: str | None = None
    """The model that judges rules which are written policies."""
    allow_real_calls: bool = False
    """Whether a suite may start its MCP server."""

    delivery: Delivery = "inject"
    top_k: int = Field(TOP_K, ge=1)
    embedder: str = DEFAULT_EMBEDDER
    min_similarity: float = MIN_SIMILARITY

    concurrency: int = Field(16, ge=1)
    scheduler: str | None = None
    max_episodes: int | None = Field(None, ge=0)
    max_tokens: int | None = Field(None, ge=0)
    max_cost: float | None = Field(None, ge=0, allow_inf_nan=False)
    """Dollars."""

    cache_dir: Path = Field(default_factory=default_cache_dir)
    out: Path | None = None
    """By default a folder under `.skillaudit/runs` that is the same for the same command."""
    overwrite: bool = False

    @property
    def judge(self) -> ModelSettings:
        """The settings of the judge's model."""
        spec = self.judge_model or self.model.spec
        # An endpoint that serves the agent is no place for another provider's calls, or for its key.
        shares = self.model.is_local or spec.partition(":")[0] == self.model.provider
        model = self.model.for_another(spec, self.model.base_url if shares else None)
        return model.model_copy(update={"temperature": 0.0})
