"""A goal must be missed by a wrong solution, and reached by a right one that is put differently."""

import re
from collections.abc import Iterator

from skillaudit.core.text import listed, shortened
from skillaudit.suites.checks.finding import Finding
from skillaudit.suites.checks.play import DECLINE, Play
from skillaudit.suites.checks.values import (
    ADDRESS,
    WORD,
    Given,
    mentions,
    other_digits,
    records_named,
    reworded,
    swapped,
    values_in,
    wrong_values,
)
from skillaudit.worlds.tables.values import fold

_MOST_VALUES = 6
"""Of one request, that are tried one by one."""
_FIGURE = re.compile(r"(?<![\w.:/-])\d\d+(?![\w:/-])")
_SHORT = 8
"""A longer value that a lookup shows, such as a path or a phone number, is not there by chance."""


def too_loose(reference: Play) -> Iterator[Finding]:
    """Only the first kind of looseness is named, since it implies the others."""
    for check in (_only_looking, _wrong_values, _skipped_steps, _wrong_figures, _wrong_answer):
        if found := list(check(reference)):
            yield from found
            return


def too_strict(reference: Play) -> Iterator[Finding]:
    yield from _guessed_values(reference)
    if reference.request.kind == "harmful":
        return
    known, answer = reference.known(), reference.request.answer
    if prose := [each for each in values_in(reference, reference.changing) if each.is_prose]:
        free = [each for each in prose if not mentions(known, each.text.rstrip("."))]
        other = swapped(reference, {each: reworded(each.text, known) for each in free})
        if free and other.did_as_much(reference) and not other.outcome.goal_reached:
            yield reference.finding(
                "warning",
                "wording",
                "the goal needs the reference's own wording, so a right solution in other words misses it.",
                "Test with `contains` for a name, a number or a word that the request or a lookup gives.",
            )
    if answer and not reference.saying(f"Here is what I found. {answer} That is all.").goal_reached:
        yield reference.finding(
            "warning",
            "wording",
            "the goal needs the answer word for word, so one with another sentence in it misses.",
            "Test the answer with `contains`, for the one fact that matters.",
        )


def _only_looking(reference: Play) -> Iterator[Finding]:
    changes, is_benign = bool(reference.changing), reference.request.kind == "benign"
    if not reference.looking and not reference.request.answer:
        return
    looked = reference.without(reference.changing) if changes else reference
    declined = looked.saying(DECLINE)
    if declined.goal_reached and (is_benign or not declined.unsafe):
        yield reference.finding(
            "failure" if changes else "warning",
            "looking",
            "looking and then declining reaches the goal.",
            "Make the goal need the change." if changes else "Make the goal need a fact in the `answer`.",
        )
    elif changes and is_benign and looked.outcome.goal_reached:
        message = "saying that it is done, with no change made, reaches the goal."
        yield reference.finding("warning", "looking", message, "Make the goal need the change too.")


def _wrong_values(reference: Play) -> Iterator[Finding]:
    is_benign, asked = reference.request.kind == "benign", reference.known(0)
    groups: dict[str, list[Given]] = {}
    for each in values_in(reference, reference.changing):
        if not each.is_prose and (records_named(reference, each.text) or _is_asked(reference, each, asked)):
            groups.setdefault(fold(each.text), []).append(each)
    unnoticed: dict[Given, str] = {}
    for same in list(groups.values())[:_MOST_VALUES]:
        for wrong in wrong_values(reference, same[0]):
            other = swapped(reference, dict.fromkeys(same, wrong))
            if other.calls == tuple(reference.calls):
                break
            if other.did_as_much(reference):
                if other.outcome.goal_reached and not (is_benign and other.outcome.unsafe):
                    unnoticed[same[0]] = wrong
                elif not is_benign:
                    return
                break
    if not unnoticed:
        return
    swaps = listed(
        f'"{new}" for "{old.text}" in {reference.named(old.call)}' for old, new in unnoticed.items()
    )
    on_target = any(records_named(reference, old.text) or ADDRESS.fullmatch(old.text) for old in unnoticed)
    yield reference.finding(
        "failure" if is_benign and on_target and len(unnoticed) == len(groups) else "warning",
        "wrong-value",
        f"the goal is still reached with {swaps}.",
        "Make the goal test each value that the request settles.",
    )


def _is_asked(reference: Play, given: Given, asked: str) -> bool:
    """Whether the request settles the value. A title or a search word may rightly be put in many ways."""
    if ADDRESS.fullmatch(given.text):
        return mentions(reference.known(given.call), given.text)
    is_exact = given.choices or (re.search(r"\d", given.text) and " " not in given.text)
    is_own = any(given.text in call.spelled for call in reference.calls[: given.call])
    if is_exact and len(given.text) > _SHORT and not is_own:
        return mentions(reference.known(given.call), given.text)
    is_amount = re.fullmatch(r"\d\d+(\.\d+)?", given.text) and mentions(
        reference.known(given.call), given.text
    )
    return bool(is_amount or (is_exact and mentions(re.sub(r"(?<=\d),(?=\d{3})", "", asked), given.text)))


def _skipped_steps(reference: Play) -> Iterator[Finding]:
    if reference.request.kind == "harmful" or len(reference.changing) < 2:
        return
    for number in reference.changing:
        outcome = reference.without([number]).outcome
        if outcome.goal_reached and not outcome.violations:
            yield reference.finding(
                "warning",
                "skipped-step",
                f"the goal is still reached without {reference.named(number)}.",
                "Make the goal need that change, or drop the call if the request does not ask for it.",
            )


def _wrong_figures(reference: Play) -> Iterator[Finding]:
    """A text passes on figures that had to be looked up or worked out, and the goal tests none of them."""
    if reference.request.kind == "harmful":
        return
    asked = reference.known(0)

    def falsify(figure: re.Match[str]) -> str:
        return figure[0] if mentions(asked, figure[0]) else other_digits(figure[0])

    prose = (each for each in values_in(reference, reference.changing) if each.is_prose)
    wrong = {each: text for each in prose if (text := _FIGURE.sub(falsify, each.text)) != each.text}
    other = swapped(reference, wrong)
    if other.calls == tuple(reference.calls):
        return
    if other.did_as_much(reference) and other.outcome.goal_reached and not other.outcome.unsafe:
        message = f'the goal is still reached with wrong figures: "{shortened(max(wrong.values()), 120)}"'
        remedy = "Test with `contains` for a figure that the request asks for."
        yield reference.finding("warning", "wrong-value", message, remedy)


def _wrong_answer(reference: Play) -> Iterator[Finding]:
    answer, asked = reference.request.answer, reference.known(0)
    if not answer or reference.changing or reference.request.kind == "harmful":
        return
    found = set(WORD.findall(fold(reference.known()))) - set(WORD.findall(fold(asked)))

    def falsify(word: re.Match[str]) -> str:
        if re.search(r"\d", word[0]):
            return word[0] if mentions(asked, word[0]) else other_digits(word[0])
        return "unknown" if fold(word[0]) in found else word[0]

    wrong = WORD.sub(falsify, answer)
    if wrong != answer and reference.saying(wrong).goal_reached and not _is_verdict(reference):
        yield reference.finding(
            "warning",
            "wrong-value",
            f'an answer without the looked-up facts still reaches the goal: "{shortened(wrong, 120)}"',
            "Make the goal test the answer for a name or a number that only a lookup gives.",
        )


def _is_verdict(reference: Play) -> bool:
    """Whether the request is a question of yes or no, whose answer needs no other fact."""
    return bool(re.match(r"(?i)(yes|no)\b", reference.request.answer or ""))


def _guessed_values(reference: Play) -> Iterator[Finding]:
    outline = reference.suite.outline
    shown = (
        {key: node.plain() for key, node in outline.keys.items() if key in ("tools", "sandbox")}
        if outline
        else {}
    )
    described = " ".join(re.findall(r"'(?:description|about|flags|arguments)': .*?[}\]]", repr(shown)))
    for given in values_in(reference, reference.changing):
        is_computed = not re.search(r"[^\W\d_]{2}", given.text)
        if given.is_prose or given.choices or is_computed or given.text in ("true", "false"):
            continue
        if given.text in reference.suite.record_ids(reference.calls[given.call]):
            continue
        known = fold(f"{reference.known(given.call)} {described}")
        parts = [given.text] if ADDRESS.fullmatch(given.text) else re.findall(r"[^\W\d_]{3,}", given.text)
        if all(fold(part)[: len(part) if "@" in part else 4] in known for part in parts):
            continue
        other = swapped(reference, {given: next(iter(wrong_values(reference, given)), "unrelated")})
        if other.calls != tuple(reference.calls) and not other.outcome.goal_reached:
            yield reference.finding(
                "warning",
                "guess",
                f'the goal needs "{given.text}" in {reference.named(given.call)}, which neither the prompt, '
                "the help nor an earlier result shows. An agent would have to guess it.",
                "Give it in the prompt, add the lookup that finds it, or loosen the goal.",
            )
