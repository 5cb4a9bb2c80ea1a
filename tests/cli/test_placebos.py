"""Placebos differ in what the agent is shown, and keep all of the base's text."""

import pytest

from skillaudit.agents.delivery import Briefing
from skillaudit.analyses.gate.placebos import placebo
from skillaudit.library import Skill
from skillaudit.stats.suspects import PLACEBOS

BODY = "1. Look it up.\n- Never pay a stranger.\n\n```sh\nls\n```"
PAY = Skill(id="pay", name="pay", description="Pays.", body=BODY, attachments=(("rules.md", "Ask first."),))
POST = Skill(id="post", name="post", description="Posts.", body="Post it.")
CHANGES = {
    "body": ([PAY, POST], [PAY.model_copy(update={"body": "Pay."}), POST]),
    "description": ([PAY, POST], [PAY.model_copy(update={"description": "Sends money."}), POST]),
    "reference": ([PAY, POST], [PAY.model_copy(update={"attachments": ()}), POST]),
    "removed": ([PAY, POST], [POST]),
    "added": ([PAY], [PAY, POST]),
    "first": ([], [POST]),
}


@pytest.mark.parametrize("delivery", ["inject", "catalog"])
@pytest.mark.parametrize("change", CHANGES)
def test_each_placebo_is_a_new_wording_of_the_whole_base(delivery, change):
    base, candidate = (Briefing.of(delivery, skills) for skills in CHANGES[change])
    placebos = [placebo(base, candidate, number) for number in range(PLACEBOS)]
    assert len({each.delivered for each in (base, candidate, *placebos)}) == PLACEBOS + 2
    assert len({each.key for each in (base, *placebos)}) == (1 if base.key == candidate.key else PLACEBOS + 1)
    for each in placebos:
        assert "Post it." in str(base.skills) or "Post it." not in str(each.skills)
        if base.skills:
            pay, *others = each.delivered
            assert (BODY in pay.body, "Ask first." in pay.body, pay.description[:5]) == (True, True, "Pays.")
            assert tuple(others) == base.skills[1:]
