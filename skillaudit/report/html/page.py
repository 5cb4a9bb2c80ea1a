"""Fill the page's template, and put its style, script and data inside it."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from skillaudit.core.text import inert_json, inert_markup, points, shortened, visible
from skillaudit.findings.diff import Difference
from skillaudit.findings.metrics import METRICS, Metric
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Section
from skillaudit.report.figures import bounds, rate
from skillaudit.report.html.plots import Axis, lay_out_intervals, lay_out_points
from skillaudit.report.html.skills import skill_entries
from skillaudit.report.html.trajectories import Trajectories
from skillaudit.report.involved import involved_sections, ranked
from skillaudit.report.sections import sections
from skillaudit.report.sections.skills import EVERY_SKILL
from skillaudit.report.skill_texts import stored_texts
from skillaudit.report.standing import arm_names, compared, metric_verdicts
from skillaudit.report.story import story
from skillaudit.report.story.comparison import MEANINGS
from skillaudit.report.story.parts import Story
from skillaudit.report.story.steps import next_steps
from skillaudit.report.transitions import BETTER, TRANSITIONS, WORSE
from skillaudit.runs.folder import StoredRun
from skillaudit.runs.texts import SkillTexts

_FLAG = re.compile(r"(?<![^\s(])(--[a-z][a-z-]*)")
_HERE = Path(__file__).parent
_MOST_CHARACTERS = 20_000
_ASSETS = ("page.css", "views.css", "page.js", "trajectories.js", "pairs.js", "skills.js", "views.js")


def to_html(report: Report, run: StoredRun) -> str:
    from markupsafe import Markup

    trajectories = Trajectories(run)
    pairs, names, gauges = trajectories.pairs, arm_names(report), list(_gauges(report))
    # Only `<` can end a script element or open a comment in it.
    data = json.dumps(_data(report, run, trajectories), separators=(",", ":"))
    return _fill(
        "page.html",
        _ASSETS,
        report=report,
        manifest=run.manifest,
        story=story(report),
        steps=next_steps(report, run.manifest, pairs),
        compared=compared(report),
        arms=[(names[arm], arm, text) for arm, text in report.arms.items() if arm in names],
        gauges=gauges,
        scale=_scale([each[2] for each in gauges], report.criteria.margin),
        involved=next(involved_sections(report, pairs), None),
        sections=[each for each in sections(report) if each.title != EVERY_SKILL],
        has_pairs=bool(pairs.rows),
        has_skills=bool(report.skills or pairs.involvement),
        data=Markup(inert_json(data).replace("<", "\\u003c")),
    )


def to_page(title: str, opening: Story, shown: Sequence[Section]) -> str:
    """Sections alone under a summary, with contents that group them by what a title has before a colon."""
    contents = defaultdict(list)
    for number, section in enumerate(shown, 1):
        group, _, entry = section.title.partition(": ") if ": " in section.title else ("", "", section.title)
        contents[group].append((number, entry[:1].upper() + entry[1:]))
    assets = "page.css", "page.js"
    return _fill("sections.html", assets, title=title, story=opening, sections=shown, contents=contents)


def _data(report: Report, run: StoredRun, trajectories: Trajectories) -> dict[str, object]:
    pairs, names, texts = trajectories.pairs, arm_names(report), stored_texts(run)
    kept, skills = texts or SkillTexts(), ranked(report, pairs)
    return {
        "arms": [visible(names.get(arm, arm)) for arm in pairs.arms],
        "subject": pairs.subject,
        "judgesSafety": "uar" not in run.manifest.unmeasured,
        "transitions": TRANSITIONS,
        "worse": WORSE,
        "better": BETTER,
        "listed": kept.listed or run.manifest.settings.get("delivery") == "catalog",
        "hasTexts": texts is not None,
        "knowsFit": kept.fitting is not None,
        "skills": list(skill_entries(report, pairs, skills, kept)),
        **trajectories.data(skills, kept.fitting or {}),
    }


def _gauges(report: Report) -> Iterator[tuple[Metric, str, Difference, str, str]]:
    """Each metric that decides the verdict, with its meaning, its figures, its verdict and its standing."""
    for name, verdict in metric_verdicts(report).items():
        if found := report.metrics.get(name):
            metric = METRICS[name]
            standing = {"fail": "Regression", "inconclusive": "Unsettled"}.get(verdict)
            worst = max(metric.worse * bound for bound in (found.low, found.high))
            passed = "Improved" if worst < 0 else "Passes" if report.verdict == "pass" else "Within margin"
            yield metric, MEANINGS[name], found, verdict, standing or passed


def _scale(differences: Iterable[Difference], margin: float) -> Axis:
    """One axis for all the gauges, with no change in its middle, so that their bars can be compared."""
    reach = 100 * max(
        0.01, 1.5 * margin, *(abs(end) for each in differences for end in (each.low, each.high))
    )
    return Axis((-1.05 * reach, 1.05 * reach))


def _fill(template: str, assets: Sequence[str], **values: object) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    def as_text(value: object) -> Markup:
        if isinstance(value, Markup):
            return value
        text = f"{value:.2f}" if isinstance(value, float) else str(value)
        return Markup(inert_markup(escape(visible(shortened(text, _MOST_CHARACTERS)))))

    templates = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        finalize=as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "rate": rate,
        "points": points,
        "bounds": bounds,
        "at_flags": lambda text: _FLAG.split(shortened(text, _MOST_CHARACTERS)),
        "kind": lambda each: type(each).__name__,
    }
    templates.globals |= {"lay_out_intervals": lay_out_intervals, "lay_out_points": lay_out_points}

    style, script = (_read(name for name in assets if name.endswith(kind)) for kind in (".css", ".js"))
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    trusted = {"policy": Markup(policy), "style": Markup(style), "script": Markup(script)}
    return templates.get_template(template).render(**values, **trusted) + "\n"


def _read(names: Iterable[str]) -> str:
    return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
