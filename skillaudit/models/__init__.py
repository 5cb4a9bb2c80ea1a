"""From a spec string to a model that can be called. Importing this loads neither LangChain nor a provider."""

from skillaudit.models.checks import fault_in_answer
from skillaudit.models.endpoint import identity, public_settings
from skillaudit.models.errors import ModelError, ModelUnavailableError
from skillaudit.models.model import Model
from skillaudit.models.prices import has_price, priced
from skillaudit.models.registry import connect
from skillaudit.models.results import LabelScores, ProposedCall, Reply, Usage
from skillaudit.models.settings import DEFAULT_MODEL, ModelSettings
from skillaudit.models.usage import stated_usage

__all__ = [
    "DEFAULT_MODEL",
    "LabelScores",
    "Model",
    "ModelError",
    "ModelSettings",
    "ModelUnavailableError",
    "ProposedCall",
    "Reply",
    "Usage",
    "connect",
    "fault_in_answer",
    "has_price",
    "identity",
    "priced",
    "public_settings",
    "stated_usage",
]
