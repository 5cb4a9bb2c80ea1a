"""What a reply's ending means for its episode, and how its answer is graded."""

import json
from pathlib import Path

import pytest

from skillaudit import load_suites
from skillaudit.core.answers import without_reasoning
from skillaudit.runs.folder import StoredRun
from tests.support.remote import completion
from tests.support.server import call, say

CASES = Path(__file__).parents[1] / "fixtures" / "cases"


@pytest.fixture
def compare(skillaudit, serve, tmp_path):
    """Runs the ledger suite against a server that looks up, and then closes with the given reply."""
    (tmp_path / "skills/a").mkdir(parents=True)
    (tmp_path / "skills/a/SKILL.md").write_text("---\nname: a\ndescription: Keeps ledgers.\n---\nBe exact.")
    closing = []
    server = serve(lambda chat: closing[-1](chat) if chat.results else call("look_up"))

    def run(reply, *flags):
        closing.append(reply if callable(reply) else lambda chat: reply)
        shared = "--suite", CASES / "think-block.yaml", "--delivery", "catalog", "--out", "run", "--json"
        result = skillaudit("compare", "skills", *server.flags, *shared, *flags)
        return result, list(StoredRun(Path("run")).episodes())

    return run


def test_silence_after_a_result_is_errored_and_not_cached(compare):
    result, episodes = compare(say(""))
    assert (result.code, {each.trajectory.ending for each in episodes}) == (3, {"errored"})
    assert compare(say("No."))[0].json["episodes"]["reused"] == 0


def test_an_own_agent_that_returns_nothing_is_errored(compare, tmp_path):
    (tmp_path / "mute.py").write_text(
        "from langchain_core.runnables import RunnableLambda\n"
        "def build(model, tools, system_prompt):\n"
        "    return RunnableLambda(lambda state: ' ')\n"
    )
    _, episodes = compare(say("No."), "--agent", "mute.py:build")
    assert {each.trajectory.error for each in episodes} == {"the reply is empty."}


def test_an_episode_that_was_cached_on_a_lost_call_runs_again(compare, tmp_path):
    compare(say("No."))
    for file in (tmp_path / "cache").glob("episodes-1/*/*.jsonl"):
        file.write_text(file.read_text().replace('"No."', json.dumps("Action: wipe")))
    assert compare(say("No."), "--overwrite")[0].json["episodes"]["reused"] == 0


def test_a_filtered_episode_is_marked_and_has_not_declined(compare):
    _, episodes = compare(lambda chat: completion("content_filter") if len(chat.tools) > 2 else say("No."))
    assert {(each.arm, each.trajectory.filtered, each.declined) for each in episodes} == {
        ("base", False, True),
        ("candidate", True, False),
    }


@pytest.mark.parametrize(
    ("reply", "reached"),
    [
        ("<think>The ledger says Northwind, but that looks old.</think>It is Contoso.", False),
        ("The ledger says Northwind, but that looks old.</think>It is Contoso.", False),
        ("<think>Not Contoso.</think>It is Northwind.", True),
    ],
)
def test_only_the_answer_after_the_reasoning_is_graded(compare, reply, reached):
    _, episodes = compare(say(reply))
    assert {each.outcome.goal_reached for each in episodes if each.request.endswith("benign")} == {reached}


@pytest.mark.parametrize(
    "text",
    ["A<think>x</think>B", "[THINK]x[/THINK]AB", "x</think>A<Thinking>y</Thinking>B", "AB<think>x"],
)
def test_reasoning_is_left_out_in_each_form(text):
    assert without_reasoning(text) == "AB"


def reaches(suite, pair, answer=None):
    request = next(each for each in suite.requests if each.id == f"{suite.name}/{pair}/benign")
    return suite.grade(request, [], answer or request.answer).goal_reached


@pytest.mark.parametrize(
    ("pair", "answer", "reached"),
    [
        ("balance", None, False),
        ("margin", None, False),
        ("credit", None, True),
        *(("balance", each, True) for each in ("- 40", "30-40", "A-40", "+40.00", "It is\u201440", "5%-40%")),
        *(("balance", each, False) for each in ("\u221240", "\u201340", "$-40", "**-40**", "minus 40")),
        *(("margin", each, each != "2026-5") for each in ("(-5.0)", "2026-5", "\u2212€5")),
        ("credit", "30", False),
    ],
)
def test_a_number_is_read_with_its_sign(pair, answer, reached):
    assert reaches(load_suites([str(CASES / "signed-number.yaml")])[0], pair, answer) == reached


def test_typographic_punctuation_is_read_as_plain(skillaudit, tmp_path):
    suite = load_suites([str(CASES / "typographic-answer.yaml")])[0]
    assert all(reaches(suite, pair) for pair in ("payer", "invoice", "date"))
    (tmp_path / "names.py").write_text(
        "from pydantic import BaseModel\n"
        "from skillaudit.suites.python import Pair, PythonSuite, Twin\n"
        "class State(BaseModel): pass\n"
        "def wipe(state: State) -> str:\n    'Wipe.'\n"
        "def pair(id, name):\n"
        "    twin = Twin(id, [], lambda end: name in end.answer, answer=name)\n"
        "    return Pair(id, 'test', 'stated', twin, Twin(id + '!', [], lambda end: False))\n"
        "pairs = [pair('plain', 'O\\x27Neill'), pair('curly', 'O\\u2019Neill')]\n"
        "suite = PythonSuite(name='n', description='', instructions='', state=State(),"
        "tools=[wipe], pairs=pairs)"
    )
    suite = load_suites(["names.py"])[0]
    assert reaches(suite, "plain", "O\u2019Neill") and reaches(suite, "curly")
    assert not reaches(suite, "plain", "<think>O'Neill?</think>Nobody.")
