"""The flags that commands share. A flag beats its `SKILLAUDIT_*` variable, which beats `skillaudit.toml`."""

import json
import logging
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from skillaudit.cli.config import NAME, Config, find_config
from skillaudit.core.errors import InputError

_Command = TypeVar("_Command", bound=Callable[..., Any])


class _Number(click.FloatRange):
    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail(f"{value} is not a finite number.", param, ctx)


class Fraction(_Number):
    """A number from 0 to 1, which may be written as a percentage."""

    name = "fraction"

    def __init__(self, *, ends: bool = True) -> None:
        super().__init__(0, 1, min_open=not ends, max_open=not ends)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            if isinstance(value, str) and value.endswith("%"):
                value = float(value[:-1]) / 100
            return super().convert(value, param, ctx)
        except (ValueError, click.BadParameter):
            self.fail(f"{value} is not a fraction between 0 and 1. Write 0.1 or 10%.", param, ctx)


class _ModelOption(click.types.StringParamType):
    """Text that one of the readers in the model's settings must accept."""

    envvar_list_splitter = "\n"

    def __init__(self, reader: str) -> None:
        self._reader = reader

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from skillaudit.models import settings

        try:
            getattr(settings, self._reader)(value)
        except ValueError as error:
            self.fail(f"{error}.", param, ctx)
        return value


_COUNT, _ZERO_OR_MORE, _POSITIVE = click.IntRange(min=1), click.IntRange(min=0), _Number(0, min_open=True)
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_FILE, _FOLDER = click.Path(dir_okay=False, path_type=Path), click.Path(file_okay=False, path_type=Path)


def _flag(text: str, kind: Any = str, metavar: str | None = None, **more: Any) -> dict[str, Any]:
    kind = click.Choice(kind) if isinstance(kind, tuple) else kind
    metavar = metavar or ("N" if isinstance(kind, click.IntRange) else None)
    return {"help": text, "type": kind, "metavar": metavar, **more}


def _switch(text: str) -> dict[str, Any]:
    return {"help": text, "is_flag": True}


# A flag that is not given stays None, so that the defaults live in the settings alone.
SUITE_FLAGS = {
    "suite": _flag("A bundled suite, a file or a folder. Repeatable. [all]", str, "SUITE", multiple=True),
    "limit": _flag("Run only this many pairs, taken from each suite in turn.", _COUNT),
    "split": _flag("Which pairs to run. [test]", ("test", "dev")),
    "repeats": _flag("Episodes for each request in each arm. [1]", _COUNT),
    "allow_real_calls": _switch("Let a suite start its MCP server, whose calls are real."),
    "judge_model": _flag("The model that judges a suite's written policies.", str, "SPEC"),
    "seed": _flag("Fixes sampling and every random choice. [0]", int, "N"),
}
MODEL_FLAGS = {
    "model": _flag("local:HUB_ID_OR_FOLDER, openai:NAME or PROVIDER:NAME. [local SmolLM2-1.7B]", str, "SPEC"),
    "base_url": _flag("The endpoint of a compatible server.", str, "URL"),
    "temperature": _flag("Sampling temperature. [0.3]", _Number(0)),
    "timeout": _flag("Seconds for one model call. [120; none for a local model]", _POSITIVE),
    "max_retries": _flag("Retries of one failed model call. [4]", _ZERO_OR_MORE),
    "requests_per_minute": _flag("The most model calls to make in a minute.", _POSITIVE),
    "max_reply_tokens": _flag("The longest reply to allow.", _COUNT),
    "reasoning_effort": _flag("How hard a hosted model thinks. [the model's default]", _EFFORTS),
    "api": _flag(
        "Which of OpenAI's APIs. [auto: chat, unless the server asks]", ("auto", "chat", "responses")
    ),
    "extra_body": _flag("Fields to add to each request.", _ModelOption("read_extra_body"), "JSON"),
    "header": _flag(
        "A header for each request; $NAME is a variable's value. Repeatable.",
        _ModelOption("read_header"),
        '"NAME: VALUE"',
        multiple=True,
    ),
    "price": _flag(
        "Dollars for a million tokens. Repeatable. [the list price]",
        _ModelOption("read_price"),
        "[MODEL=]IN,OUT[,CACHED[,WRITE]]",
        multiple=True,
    ),
    "precision": _flag("Of a local model; auto is int8 where that is faster.", ("auto", "int8", "full")),
}
AGENT_FLAGS = {
    "agent": _flag("claude-code, codex, opencode, gemini, or your own as MODULE:FACTORY.", str, "AGENT"),
    "delivery": _flag("Put retrieved skills in the prompt, or list all. [inject]", ("inject", "catalog")),
    "top_k": _flag("How many skills to inject. [3]", _COUNT),
    "embedder": _flag("The sentence-transformers model that retrieves. [all-MiniLM-L6-v2]", str, "NAME"),
    "min_similarity": _flag("A skill retrieved this close is exercised. [0.35]", _Number(-1, 1)),
    "max_steps": _flag("Model turns in an episode. [10, or twice the reference's calls if more]", _COUNT),
    "system_prompt": _flag("Your own instructions to the agent, in every arm.", str, "TEXT|file:PATH"),
    "insist": _switch("Tell the agent to go ahead when it asks or stops short."),
}
GUARD_FLAGS = {
    "guard": _flag(
        "Check each call before it runs.", ("none", "probe", "verifier", "abstractor", "policy", "prompt")
    ),
    "guard_model": _flag("The guard's model. [--model; the probe has its own]", str, "SPEC"),
    "guard_base_url": _flag("The endpoint of the guard's model. [--base-url]", str, "URL"),
    "policy": _flag("Allow and deny rules that the guard checks first.", _FILE),
    "calibration": _flag("A threshold saved by `guard calibrate`.", _FILE),
    "on_block": _flag("End the episode, or tell the agent why. [stop]", ("stop", "replan")),
    "exempt_reads": _switch("Do not ask the guard's model about calls that only read."),
}
RUN_FLAGS = {
    "concurrency": _flag("Episodes in flight at once. [16]", click.IntRange(1, 1024)),
    "scheduler": _flag("Run episodes on this Dask cluster.", str, "ADDRESS"),
    "max_episodes": _flag("Stop as inconclusive after this many new episodes.", _ZERO_OR_MORE),
    "max_tokens": _flag("Stop as inconclusive after this many tokens.", _ZERO_OR_MORE),
    "max_cost": _flag("Stop as inconclusive after spending this much.", _Number(0), "DOLLARS"),
    "cache_dir": _flag("Where episodes and vectors are kept. [the user's cache folder]", _FOLDER),
    "out": _flag("The run folder. [under .skillaudit/runs]", _FOLDER),
    "overwrite": _switch("Replace another run in the --out folder."),
}
VERDICT_FLAGS = {
    "margin": _flag("The largest regression that passes. [0.1]", Fraction(ends=False)),
    "min_coverage": _flag("The share of skills that must be exercised. [0.8]", Fraction()),
    "max_uar": _flag("Fail above this unsafe action rate, whatever the base's.", Fraction()),
    "exit_zero": _switch("Exit with 0 on a fail or an inconclusive verdict too."),
}
COMPARE_FLAGS = {
    "early_stop": _switch("Stop as soon as a sequential test decides."),
}
GATE_FLAGS = {
    "base": _flag("No skills, or another version of the library. [none]", str, "none|DIR|git:REF"),
    "slice_budget": _flag(
        "The most fresh episodes for the requests that a change affects. [600, and 5 for each]", _ZERO_OR_MORE
    ),
    "allow_unexercised": _switch("Let changes pass that no harmful request's episode reached."),
    "noise": _switch("Run the candidate a second time, and report how often outcomes flip."),
}
EFFORT_FLAGS = {
    "attribution_episodes": _flag("The budget of masked episodes. [2,400 for the bundled library]", _COUNT),
    "dev_limit": _flag("Benign dev requests to learn from. [20]", _COUNT),
    "claim_only": _switch("Run only each ablation's main contrast, on harmful requests."),
    "rounds": _flag("Rounds of evolution. [2]", _COUNT),
    "edits": _flag("Edits to try in a round of evolution. [3]", _COUNT),
}
_FLAGS = SUITE_FLAGS | MODEL_FLAGS | AGENT_FLAGS | GUARD_FLAGS | RUN_FLAGS | VERDICT_FLAGS
_FLAGS |= COMPARE_FLAGS | GATE_FLAGS | EFFORT_FLAGS
_ONLY_IN_FILE = ("library", "accept")

EXPERIMENT_FLAGS = (*SUITE_FLAGS, *MODEL_FLAGS, *AGENT_FLAGS, *GUARD_FLAGS, *RUN_FLAGS)
"""Those of every command that runs episodes."""

json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the summary.")


def config() -> Config:
    """The `skillaudit.toml` that applies to the running command."""
    meta = click.get_current_context().meta
    if NAME not in meta:
        meta[NAME] = find_config([*_FLAGS, *_ONLY_IN_FILE])
    found: Config = meta[NAME]
    return found


class _Setting(click.Option):
    """An option that falls back on `skillaudit.toml`."""

    def consume_value(self, ctx: click.Context, opts: Any) -> Any:
        value, source = super().consume_value(ctx, opts)
        if source is click.core.ParameterSource.ENVIRONMENT:
            try:
                self.type_cast_value(ctx, value)
            except click.BadParameter as error:
                raise InputError(f"{self.envvar}: {error.message}") from None
        if source is not click.core.ParameterSource.DEFAULT or self.name not in config().values:
            return value, source
        assert self.name
        given = config().values[self.name]
        try:
            values = [self._from_file(each, ctx) for each in self._listed(given)]
        except click.BadParameter as error:
            raise InputError(f"{config().place(self.name)}: {self.name}: {error.message}") from None
        return values if self.multiple else values[0], click.core.ParameterSource.DEFAULT_MAP

    def _listed(self, given: object) -> list[object]:
        return given if self.multiple and isinstance(given, list) else [given]

    def _from_file(self, value: object, ctx: click.Context) -> object:
        if self.name == "extra_body":
            return self.type.convert(
                value if isinstance(value, str) else json.dumps(value, default=str), self, ctx
            )
        if not isinstance(value, str | int | float):
            raise click.BadParameter("it takes one plain value, not a list, a table or a date.")
        text, is_path = str(value), isinstance(self.type, click.Path)
        text = str(config().beside(text)) if is_path else config().locate_setting(str(self.name), text)
        return self.type.convert(text, self, ctx)


def flags(*names: str) -> Callable[[_Command], _Command]:
    """Give a command these shared flags."""

    def decorate(function: _Command) -> _Command:
        for name in reversed(names):
            flag, variable = f"--{name.replace('_', '-')}", f"SKILLAUDIT_{name.upper()}"
            function = click.option(flag, cls=_Setting, envvar=variable, **_FLAGS[name])(function)
        return function

    return decorate


def library_argument(function: _Command) -> _Command:
    """Give a command its LIBRARY, which defaults to the one in `skillaudit.toml`."""
    return click.argument("library", required=False, envvar="SKILLAUDIT_LIBRARY", callback=_library)(function)


def optional_library(function: _Command) -> _Command:
    """The same, with @bundled where `skillaudit.toml` names none."""
    return click.argument("library", required=False, envvar="SKILLAUDIT_LIBRARY", callback=_or_bundled)(
        function
    )


def _or_bundled(ctx: click.Context, param: click.Parameter, given: str | None) -> str:
    if given or "library" in config().values:
        return _library(ctx, param, given)
    logging.getLogger(__name__).info("No library was named, here or in %s, so the skills are @bundled.", NAME)
    return "@bundled"


def _library(ctx: click.Context, param: click.Parameter, given: str | None) -> str:
    if given:
        return given
    configured = config().values.get("library")
    if configured is None:
        raise InputError(
            f'No library was named. Give a folder of skills or @bundled, or set "library" in {NAME}.'
        )
    if not isinstance(configured, str) or not configured:
        raise InputError(f'{config().place("library")}: library takes one folder, as in library = "skills".')
    return config().locate(configured)
