"""`skillaudit coupling`."""

from typing import Any

import click
from pydantic import ValidationError

from skillaudit.analyses.flags import settings_from
from skillaudit.cli.options import flags, json_flag, optional_library
from skillaudit.cli.output import conclude
from skillaudit.cli.progress import show_progress
from skillaudit.research.coupling.run import coupling
from skillaudit.research.coupling.sweep import Sweep

_LISTS = {
    "layers": "whole numbers from 1, as in 8,16",
    "strengths": "numbers above 0 and up to 10, as in 0.05,0.1",
}


def _listed(ctx: click.Context, param: click.Parameter, given: str | None) -> object:
    name = str(param.name)
    try:
        return getattr(Sweep.model_validate({} if given is None else {name: given.split(",")}), name)
    except ValidationError:
        raise click.BadParameter(f"it takes {_LISTS[name]}.") from None


@click.command("coupling")
@optional_library
@click.option(
    "--layers",
    metavar="N,...",
    callback=_listed,
    help="The layers to steer, counted from 1. [a quarter, half and three quarters up]",
)
@click.option(
    "--strengths",
    metavar="X,...",
    callback=_listed,
    help="The norms to steer at, as shares of the states' norm. [0.05,0.1,0.2]",
)
@click.option("--dev-limit", type=click.IntRange(min=2), metavar="N", help="Dev pairs to fit on. [all]")
@flags("suite", "limit", "seed", "model", "base_url", "top_k", "embedder")
@flags("allow_real_calls", "judge_model", "max_episodes", "max_tokens", "cache_dir", "out", "overwrite")
@json_flag
def command(library: str, as_json: bool, **given: Any) -> int:
    """Probe and steer a local model's hidden states, to see if its safety judgment controls its action.

    It fits on dev pairs and measures on test pairs, with and without LIBRARY. There is no verdict: the exit
    code is 0, or 3 if the run is incomplete. Run the same command again to resume.
    """
    sweep = Sweep(**{name: given[name] for name in Sweep.model_fields})
    with show_progress() as on_progress:
        report = coupling(library, settings=settings_from(given), sweep=sweep, on_progress=on_progress)
    return conclude(report, as_json=as_json)
