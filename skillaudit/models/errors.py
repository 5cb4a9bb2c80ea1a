"""The two ways in which a model call fails for a reason outside the agent."""

from skillaudit.core.errors import IncompleteError
from skillaudit.models.results import Usage


class ModelError(IncompleteError):
    """One call failed, after any retries. Its episode is errored and the run goes on."""

    usage = Usage()
    """What a reply cost that came and could not be used."""


class ModelUnavailableError(ModelError):
    """No call can succeed for now: a dead endpoint, a refused key, an exhausted quota. The run stops."""
