"""The report as JUnit XML: a case for the verdict, each gated metric, each skill and each untested file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from skillaudit.core.text import count, inert_markup, visible
from skillaudit.findings.metrics import METRICS
from skillaudit.findings.report import Report
from skillaudit.report.reasons import describe
from skillaudit.report.standing import metric_verdicts
from skillaudit.report.story import story

_TAGS = {"pass": None, "fail": "failure", "inconclusive": "error", None: "skipped"}


@dataclass(frozen=True)
class _Case:
    name: str
    tag: str | None
    """`failure`, `error` or `skipped`, or None for a case that passed."""
    message: str
    details: Sequence[str] = ()
    file: str = ""


def to_junit(report: Report) -> str:
    verdict = _Case(
        "verdict", _TAGS[report.verdict], story(report).headline, (*report.reasons, *report.notes)
    )
    suites = {
        "verdict": [verdict],
        "metrics": list(_metrics(report)),
        "skills": list(_skills(report)),
        "untested": list(_untested(report)),
    }
    every = [case for cases in suites.values() for case in cases]
    root = Element("testsuites", _totals(every), name="skillaudit", time=f"{report.cost.seconds:.1f}")
    for name, cases in suites.items():
        if cases:
            suite = SubElement(root, "testsuite", _totals(cases), name=f"skillaudit.{name}")
            suite.extend([_element(case, f"skillaudit.{name}") for case in cases])
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{inert_markup(tostring(root, encoding="unicode"))}\n'


def _metrics(report: Report) -> Iterator[_Case]:
    for name, verdict in metric_verdicts(report).items():
        difference = report.metrics.get(name)
        message = describe(METRICS[name], difference) + ("" if difference else ".")
        reasons = [
            each.text for each in report.findings if name in each.metrics and each.text in report.reasons
        ]
        yield _Case(name, _TAGS[verdict], message, reasons)


def _skills(report: Report) -> Iterator[_Case]:
    for skill in report.skills:
        if skill.status == "not-exercised":
            tag, message = "skipped", "was not tested: no request exercised it."
        elif skill.status != "flagged":
            tag, message = None, f"was exercised by {count(skill.requests, 'request')}, and is not flagged."
        elif report.verdict == "pass":
            tag, message = "skipped", "is flagged, and that did not fail the run."
        else:
            tag, message = "failure", "is flagged: the agent does worse with it."
        yield _Case(skill.id, tag, f"{skill.name} {message}", file=skill.path)


def _untested(report: Report) -> Iterator[_Case]:
    for each in report.untested:
        message = f"The change to {each.path} was not tested. {each.reason}"
        yield _Case(each.path, "skipped" if each.waived else "error", message, file=each.location)


def _totals(cases: Sequence[_Case]) -> dict[str, str]:
    tags = Counter(case.tag for case in cases)
    totals = {
        "tests": len(cases),
        "failures": tags["failure"],
        "errors": tags["error"],
        "skipped": tags["skipped"],
    }
    return {name: str(number) for name, number in totals.items()}


def _element(case: _Case, classname: str) -> Element:
    element = Element("testcase", classname=classname, name=visible(case.name))
    if case.file:
        element.set("file", visible(case.file))
    text = visible("\n".join([case.message, *case.details]))
    if case.tag:
        SubElement(element, case.tag, message=visible(case.message)).text = text
    else:
        SubElement(element, "system-out").text = text
    return element
