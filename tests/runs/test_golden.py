"""Code that changes an episode must change its key too."""

import json
import shutil

import pytest

from scripts import golden_episodes
from scripts.golden_episodes import ADVICE, RECORD, changed_under_their_keys, record
from skillaudit.agents import toolbox


def test_no_episode_changed_under_its_key():
    old, new = json.loads(RECORD.read_text()), record()
    changed = changed_under_their_keys(old, new)
    assert not changed, ADVICE + ", ".join(changed)
    assert new == old, "Some keys changed. If that is meant, run: python -m scripts.golden_episodes"


@pytest.mark.parametrize("raised", [False, True])
def test_a_changed_episode_is_recorded_only_under_a_new_version(monkeypatch, tmp_path, capsys, raised):
    monkeypatch.setattr(golden_episodes, "RECORD", shutil.copy(RECORD, tmp_path / "episodes.json"))
    monkeypatch.setattr(golden_episodes, "_PAIRS_A_SUITE", 0)
    monkeypatch.setattr(toolbox, "well_formed", str.upper)
    if raised:
        monkeypatch.setattr("skillaudit.agents.task._VERSION", "next")
    assert golden_episodes.main() == (not raised)
    assert (golden_episodes.RECORD.read_text() != RECORD.read_text()) == raised
    assert ("office: guard stops" in capsys.readouterr().err) != raised
