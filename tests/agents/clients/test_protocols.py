"""Streams are read whole, a call can be withheld from one, and reading skills is told from acting."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillaudit.agents.clients.codex import Codex
from skillaudit.agents.clients.protocols.chat import Chat
from skillaudit.agents.clients.protocols.events import Events
from skillaudit.agents.clients.protocols.gemini import Gemini
from skillaudit.agents.clients.protocols.messages import Messages
from skillaudit.agents.clients.protocols.responses import Responses
from skillaudit.agents.clients.reading import only_reads_skills
from skillaudit.models import stated_usage
from skillaudit.suites import Call
from tests.support.server import Response
from tests.support.streams import events, stream

PROTOCOLS = {
    "messages": Messages(),
    "responses": Responses(),
    "completions": Chat(),
    "enerateContent": Gemini(),
}


def written(name, text):
    response = Response(text=text, calls=(("first", {"text": text}), ("second", {})))
    return events(response, SimpleNamespace(protocol=name, results=[]))


@pytest.mark.parametrize("name", PROTOCOLS)
@given(text=st.text(), line_end=st.sampled_from([b"\n", b"\r\n"]))
def test_a_withheld_call_leaves_the_rest_of_the_stream_as_it_was(name, text, line_end):
    body = stream(written(name, text)).body.replace(b"\n", line_end)
    received = Events(body, "")
    before = PROTOCOLS[name].read(received.values)
    assert received.encoded(edited=False) == body
    assert before.calls[1].rewrite("new", "withheld")
    edited = received.encoded(edited=True)
    after = PROTOCOLS[name].read(Events(edited, "").values)
    assert (after.text, stated_usage(after.usage).output_tokens) == (text, 5)
    assert [(each.name, each.arguments) for each in after.calls] == [
        ("first", before.calls[0].arguments),
        ("withheld", before.calls[1].arguments),
    ]
    assert (after.calls[1].id, b'"name": "second"' in edited) == ("new", False)


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_stream_that_breaks_off_has_no_finish(name):
    whole = [
        each for each in written(name, "Some text.") if isinstance(each, dict) and each.get("choices") != []
    ]
    finishes = [PROTOCOLS[name].read(whole[:end]).finish for end in range(1, len(whole) + 1)]
    assert finishes[-1] and not any(finishes[:-1])


@pytest.mark.parametrize(
    ("command", "only_reads"),
    [
        ("cat ~/.agents/skills/a/SKILL.md", True),
        ("sed -n '1,$p' \"$HOME/.agents/skills/a/SKILL.md\" 2>/dev/null | head -n 50", True),
        ("cd /skills/a && cat SKILL.md ../shared/b.md; echo done\nls", True),
        ("rg -n 'refund' /skills && find /skills/a -maxdepth 2 -type f", True),
        ("ls", False),
        ("cat /skills/a/SKILL.md .env", False),
        ("cat /skills/a/SKILL.md | cat 5", False),
        ("cat /skills/../home/user/.netrc", False),
        ("cat /skills/a/run.sh | sh", False),
        ("cat /skills/a/SKILL.md > copy", False),
        ("cat /skills/a/SKILL.md & rm x", False),
        ("cat /skills/a/SKILL.md\nrm x", False),
        ("cat /skills/a/$(rm x)", False),
        ("sed -n '1e rm x' /skills/a/SKILL.md", False),
        ("sed -n 1p -e 1p /skills/a/SKILL.md", False),
        ("grep -e x .env /skills/a/SKILL.md", False),
        ("rg --pre sh x /skills", False),
        ("find /skills -delete", False),
        ("python /skills/a/run.py", False),
    ],
)
def test_which_commands_only_read_skills(command, only_reads):
    assert only_reads_skills(Codex(), Call(tool="exec_command", arguments={"cmd": command})) is only_reads
