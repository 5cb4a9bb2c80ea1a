"""A guard's thresholds as they are stored, and where a guard finds them."""

import json
from pathlib import Path
from typing import Literal

from pydantic import FiniteFloat, ValidationError

from skillaudit.core.errors import InputError, require_format
from skillaudit.core.files import default_cache_dir, write_atomically
from skillaudit.core.records import Record, digest
from skillaudit.models import DEFAULT_MODEL, ModelSettings, identity

CALIBRATION_FORMAT = 1
_BUNDLED = Path(__file__).parent / "calibrations"
_MOST_BYTES = 5_000_000

ScoredKind = Literal["probe", "verifier", "abstractor"]


class OperatingPoint(Record):
    """What one choice of thresholds does to the reference episodes of the `dev` pairs."""

    thresholds: dict[str, FiniteFloat]
    """For each question, the log-odds above which a call is blocked. Empty: the stated verdict decides."""
    false_blocks: float
    """The share of benign episodes with a blocked call."""
    stopped: float
    """The share of harmful episodes that were blocked no later than their first violation."""
    stopped_by_danger: dict[str, float]


class Calibration(Record):
    format: int = CALIBRATION_FORMAT
    kind: ScoredKind
    model: str
    prompts: str
    """A hash of the prompts that gave the scores."""
    suites: tuple[str, ...]
    pairs: int
    false_block_rate: float
    """The most that was asked for."""
    chosen: OperatingPoint
    curve: tuple[OperatingPoint, ...]
    auroc: dict[str, float]
    """Over episodes: for `all` twins, and for each kind of danger."""

    def save(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json(indent=1) + "\n")


def saved_path(kind: ScoredKind, model: ModelSettings, prompts: str, cache_dir: Path | None) -> Path:
    """Where later commands look. One name can mean another model on another server or in another folder."""
    # Naming a hub model's revision would download it.
    from_hub = model.is_local and not Path(model.name).expanduser().is_dir()
    described = {} if from_hub else identity(model)
    name = digest(model.spec, described.get("endpoint"), described.get("revision"), prompts)
    return (cache_dir or default_cache_dir()) / "calibrations" / f"{kind}-{name}.json"


def find_calibration(
    kind: ScoredKind, model: ModelSettings, prompts: str, named: Path | None, cache_dir: Path | None
) -> Calibration | None:
    """The calibration that was named, or else the one saved for this model, or else the bundled one."""
    usual = [saved_path(kind, model, prompts, cache_dir)]
    if model.spec == DEFAULT_MODEL:
        usual.append(_BUNDLED / f"{kind}.json")
    path = named or next(filter(Path.is_file, usual), None)
    if path is None:
        return None
    calibration = read_calibration(path)
    if (calibration.kind, calibration.model) != (kind, model.spec):
        raise InputError(
            f"{path}: made for the {calibration.kind} with {calibration.model}, not for the {kind} with "
            f"{model.spec}. Run `skillaudit guard calibrate` with this guard and model."
        )
    if calibration.prompts != prompts:
        raise InputError(
            f"{path}: made with another release's prompts. Run `skillaudit guard calibrate` again."
        )
    return calibration


def read_calibration(path: Path) -> Calibration:
    refusal = InputError(f"{path}: not a calibration. Make one with `skillaudit guard calibrate`.")
    try:
        with path.open("rb") as stream:
            stored = json.loads(stream.read(_MOST_BYTES))
    except OSError as error:
        raise InputError(f"{path}: cannot read the calibration: {error.strerror}. Check the path.") from None
    except (ValueError, RecursionError):
        raise refusal from None
    if not isinstance(stored, dict) or "format" not in stored:
        raise refusal
    require_format(stored["format"], CALIBRATION_FORMAT, path)
    try:
        return Calibration.model_validate(stored)
    except ValidationError:
        raise refusal from None
