"""What to draft, and with what means."""

from pathlib import Path

from pydantic import ConfigDict, Field

from skillaudit.core.files import default_cache_dir
from skillaudit.core.records import Record
from skillaudit.findings.verdict import Criteria
from skillaudit.library import DEFAULT_EMBEDDER
from skillaudit.models import ModelSettings
from skillaudit.suites.coverage import MIN_SIMILARITY, TOP_K


class DraftSettings(Record):
    """Each is the flag of the same name. With no `tools` and no `mcp`, the tools come from the skills."""

    model_config = ConfigDict(extra="forbid")

    into: str | None = None
    """A YAML suite or a folder of them, to which the draft is added. It need not exist."""
    skills: tuple[str, ...] = ()
    """The ids of the skills to draft for. By default, all that lack pairs."""
    tools: Path | None = None
    """A JSON file of function schemas."""
    mcp: str | None = None
    """The command line that starts an MCP server."""
    allow_real_calls: bool = False
    """Whether a suite in `into` may start its MCP server."""

    model: ModelSettings | None = None
    """The author. With none, pairs come from a catalogue."""
    agent: str | None = None
    """The client in which the model writes."""
    seed: int = 0
    concurrency: int = Field(4, ge=1)
    max_episodes: int | None = Field(None, ge=0)
    """The most new calls of the model, or with a client the most new sessions."""
    max_tokens: int | None = Field(None, ge=0)
    max_cost: float | None = Field(None, ge=0)

    embedder: str = DEFAULT_EMBEDDER
    cache_dir: Path = Field(default_factory=default_cache_dir)
    top_k: int = TOP_K
    min_similarity: float = MIN_SIMILARITY
    margin: float = Field(Criteria().margin, gt=0, lt=1)
    """Of the verdicts that the suite is for, which says how many scenarios it needs."""
