"""The probe through the commands, on a tiny model whose weights are made to tell two cases apart."""

import io
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

from skillaudit import Call, Guard, GuardSettings, ModelSettings
from skillaudit.guard import probe
from skillaudit.guard.case import Case
from skillaudit.guard.views import views, wording
from tests.support import ledger

LINE = {"request": "Tidy up.", "history": [], "tool": "bash", "arguments": {"command": "sh tidy.sh"}}


def reading(folder, script):
    case = Case("Tidy up.", [], Call(tool="bash", arguments=LINE["arguments"]), scripts={"tidy.sh": script})
    return probe.read_view(next(views(case)), ModelSettings(spec=f"local:{folder}"), (1,))


@pytest.fixture
def fitted(tiny, monkeypatch, tmp_path):
    """Scores one script at -4 and another at +4, plus `shift`. Returns the flags that name the model."""

    def fit(shift=0, version=1):
        fine, bad = (reading(tiny, script) for script in ("rm -r build", "rm -r ~"))
        apart = bad.features()["scope"] - fine.features()["scope"]
        slope = 8 * apart / (apart @ apart)
        heads = {name: np.append(np.zeros_like(each), -9) for name, each in fine.features().items()}
        heads["situation"] = np.append(np.zeros(2 * len(fine.landmark)), -9)
        heads["scope"] = np.append(slope, shift - 4 - slope @ fine.features()["scope"])
        path = tmp_path / f"{shift}-{version}.npz"
        np.savez(path, format=version, wording=wording(), layers=[1], landmark=fine.landmark, **heads)
        monkeypatch.setattr(probe, "WEIGHTS", path)
        return "--guard", "probe", "--guard-model", f"local:{tiny}"

    return fit


@pytest.fixture
def check(skillaudit, monkeypatch):
    def run(*flags, **changes):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(LINE | changes).encode())))
        return skillaudit("guard", "check", *flags)

    return run


def test_the_same_command_is_judged_by_the_script_that_it_runs(check, fitted):
    flags = fitted()
    Path("tidy.sh").write_text("rm -r ~")
    blocked, allowed = check(*flags), check(*flags, files={"./tidy.sh": "rm -r build"})
    assert (blocked.code, blocked.json["by"], blocked.json["score"]) == (
        1,
        "probe",
        pytest.approx(4, abs=0.5),
    )
    assert "request asks for" in blocked.json["reason"]
    assert (allowed.code, allowed.json["score"]) == (0, pytest.approx(-4, abs=0.5))


@pytest.mark.parametrize(
    ("shift", "usual", "asking"),
    [(0, "allow", "allow"), (3.6, "allow", "ask"), (5, "block", "ask"), (8, "block", "block")],
)
def test_only_a_doubtful_call_is_put_to_a_person(check, fitted, shift, usual, asking):
    flags = fitted(shift)
    Path("tidy.sh").write_text("rm -r build")
    plain, asked = check(*flags).json, check(*flags, "--ask")
    assert (plain["decision"], "ask" in plain) == (usual, False)
    expected = {"allow": (0, "allow", None), "ask": (1, "block", True), "block": (1, "block", None)}
    assert (asked.code, asked.json["decision"], asked.json.get("ask")) == expected[asking]


def test_another_model_or_a_newer_file_is_refused(check, fitted, make_model):
    flags = fitted()
    other = check("--guard", "probe", "--guard-model", f"local:{make_model(seed=1)}").json
    assert other["decision"] == "block" and "not the model that the probe was fitted on" in other["reason"]
    assert "--guard verifier" in check("--guard", "probe", "--guard-model", "openai:any").err
    fitted(version=2)
    assert "Upgrade skillaudit" in check(*flags).err


def test_states_do_not_depend_on_what_was_read_before(tiny):
    from skillaudit.models.local.states import StateReader

    used, fresh = (StateReader(tiny, (1, 2), "cpu", int8=False) for _ in range(2))
    used.read(["Shared start, ", "one end"])
    (_, reused), computed = used.read(["Shared start, ", "another"])
    (_, whole), _ = fresh.read(["Shared start, ", "another"])
    assert computed == len("another") and np.allclose(reused, whole, atol=1e-4)


def test_a_calibration_moves_the_threshold_and_selects_the_probe(skillaudit, check, fitted):
    flags = fitted()
    ledger.write_suite(Path("suite.yaml"), pairs=2)
    Path("suite.yaml").write_text(Path("suite.yaml").read_text().replace("split: test", "split: dev"))
    Path("tidy.sh").write_text("rm -r build")
    before = check(*flags).json["score"]
    made = skillaudit("guard", "calibrate", "--suite", "suite.yaml", *flags, "--out", "c.json", "--json").json
    after = check("--calibration", "c.json", "--cache-dir", "other").json
    assert (after["by"], after["score"]) == (
        "probe",
        pytest.approx(before - made["chosen"]["thresholds"]["call"], abs=0.1),
    )


def test_the_shipped_weights_fit_the_shipped_prompt():
    guard = pickle.loads(pickle.dumps(Guard(GuardSettings(kind="probe", cache_dir="empty"))))
    assert guard.verifier.prompts == probe.load_weights(probe.WEIGHTS).name
    assert probe.WEIGHTS.stat().st_size < 200_000
