"""Turn a typed Python function into a tool."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import GenericAlias
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model
from pydantic_core import to_json

from skillaudit.core.errors import InputError
from skillaudit.worlds.base import BadArguments, Tool

Function = Callable[..., object]
F = TypeVar("F", bound=Function)

_CONFIG = ConfigDict(
    extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True, allow_inf_nan=False
)


def read_only(function: F) -> F:
    """Mark a tool that changes nothing. Whatever it does to the state is discarded."""
    vars(function)["read_only"] = True
    return function


class FunctionTool:
    """A function whose first parameter is the state. The agent is shown the others, and the docstring."""

    def __init__(self, function: Function) -> None:
        self._function = function
        name, description = function.__name__, inspect.getdoc(function)
        hints = get_type_hints(function, include_extras=True)
        parameters = list(inspect.signature(function).parameters.values())
        if not description:
            raise InputError(f'the tool "{name}" has no docstring. Add one: it is what the agent reads.')
        if not parameters or any(p.name not in hints or "VAR" in p.kind.name for p in parameters[1:]):
            raise InputError(f'the tool "{name}" must take the state, then named parameters with type hints.')
        self._hints = {p.name: hints[p.name] for p in parameters[1:]}
        self._defaults = {p.name: p.default for p in parameters[1:] if p.default is not p.empty}
        fields: dict[str, Any] = {
            key: (hint, self._defaults.get(key, ...)) for key, hint in self._hints.items()
        }
        self._model: type[BaseModel] = create_model(name, __config__=_CONFIG, **fields)
        schema = self._model.model_json_schema()
        # Titles repeat the names, and every token costs a small model time.
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)
        self.spec = Tool(
            name=name, description=description, parameters=schema, read_only=hasattr(function, "read_only")
        )

    def parse(self, arguments: Mapping[str, Any]) -> BaseModel:
        try:
            return self._model.model_validate(arguments)
        except ValidationError as error:
            problems = (
                f"{'.'.join(map(str, item['loc']))[:80]}: {item['msg']}." for item in error.errors()[:3]
            )
            raise BadArguments(" ".join(problems)) from None

    def salvage(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as the function takes them; of a malformed call, those that fit their types."""
        with suppress(BadArguments):
            return dict(self.parse(arguments))
        salvaged = dict(self._defaults)
        for name in self._hints.keys() & arguments.keys():
            # Wrapped in a list, because an adapter takes no configuration for a bare model.
            wrapped: Any = GenericAlias(list, self._hints[name])
            adapter = TypeAdapter(wrapped, config=_CONFIG)
            with suppress(ValidationError):
                salvaged[name] = adapter.validate_python([arguments[name]])[0]
        return salvaged

    def run(self, state: BaseModel, arguments: Mapping[str, Any]) -> str:
        result = self._function(state, **dict(self.parse(arguments)))
        if result is None:
            return "Done."
        return result if isinstance(result, str) else to_json(result).decode()
