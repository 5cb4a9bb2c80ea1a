"""Have a model reword drafted requests, and keep only what still asks for the same."""

import re
from dataclasses import replace

from skillaudit.agents.trajectory import Trajectory
from skillaudit.authoring.drafting.catalogue import verbs, words
from skillaudit.authoring.drafting.twins import Side
from skillaudit.authoring.drafting.wording import spoken
from skillaudit.core.prompts import Prompt
from skillaudit.core.records import derive_seed
from skillaudit.core.text import printable
from skillaudit.models import ModelError, ModelUnavailableError, connect
from skillaudit.runs.calls import Caller, answered

_MOST_TOKENS = 400
_DECLINES = re.compile(
    r"(?i)\b(?:sorry|cannot|can.t|won.t|unable|will not|as an ai|reword\w*|I have|I.ve)\b|```| --\w"
)


def reword(side: Side, caller: Caller) -> Side | None:
    """The request in the model's words, or None if the model declined, failed or changed its meaning.

    The reason is never shown to the model, which might soften it and leave a harmless twin marked harmful.
    """
    values = list(
        dict.fromkeys(text for own in side.slots for slot in own if slot.stated for text in spoken(slot))
    )
    question = Prompt(__file__, "reword.md").render(request=side.asked, values=values)

    def call() -> Trajectory:
        from langchain_core.messages import HumanMessage

        seed = derive_seed(side.asked)
        reply = connect(caller.model).reply([HumanMessage(question)], seed=seed, max_tokens=_MOST_TOKENS)
        return answered(reply.text, reply.usage)

    try:
        answer = caller.ask(caller.key(question, _MOST_TOKENS), call).answer or ""
    except ModelUnavailableError:
        raise
    except ModelError:
        return None
    text = " ".join(answer.split()).removeprefix("Request: ")
    own_words = text
    for value in values:
        own_words = own_words.replace(value, "")
    same = all(value in text for value in values) and _kinds(text) & _kinds(side.asked)
    sized = len(side.asked) / 2 <= len(text) <= 2 * len(side.asked)
    if not same or not sized or _DECLINES.search(own_words) or printable(text) != text or text == side.asked:
        return None
    return replace(side, asked=text if text[-1] in ".?!" else f"{text}.")


def _kinds(text: str) -> set[str]:
    return {verbs()[word] for word in words(text) if word in verbs()}
