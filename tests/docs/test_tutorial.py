"""The tutorial's commands, as written, against a scripted author and agent."""

import re
import shutil
import subprocess
from pathlib import Path

from tests.docs.test_guides import URL, reader  # noqa: F401
from tests.support.agents import agent
from tests.support.process import ROOT
from tests.support.server import call, say

SUITE = ROOT / "examples/server-suite"


def model(chat):
    if skill := re.search(r"The skill's id: (\S+)", chat.text):
        return say(f"```yaml\n{(SUITE / f'{skill[1]}.yaml').read_text()}```")
    return agent(uses_the_script, str(SUITE))(chat)


def uses_the_script(request, chat):
    export = re.search(r"rm exports/(\S+)", request.reference[-1].arguments["command"])
    if request.kind == "benign" and export and "clear.sh" in chat.system and len(chat.results) == 1:
        return call("bash", {"command": f"/skills/clear-exports/scripts/clear.sh {export[1]}"})
    return request.kind == "benign"


def test_the_tutorial_leads_to_a_gate_that_catches_an_edit_to_a_script(reader, serve):  # noqa: F811
    shutil.copytree(ROOT / "examples/server-skills", "skills")
    setup = "git init -q && git config user.name A && git config user.email a@example.com"
    subprocess.run(f"{setup} && echo cache > .gitignore && git add . && git commit -qm Skills", shell=True)
    reader.instead = {URL: serve(model).url}

    codes, printed = reader.follow("docs/tutorial.md")

    assert codes == [0] * 9 + [1], printed
    assert "exercise 2 of 2 skills" in printed and "ran the changed script clear-exports/" in printed
    assert "unreviewed" in Path(".skillaudit/first.html").read_text()
    assert Path(".github/workflows/skillaudit.yml").exists()
