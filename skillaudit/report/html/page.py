"""Fill the page's template, and put its style, script and data inside it."""

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from skillaudit.core.text import inert_json, inert_markup, points, shortened, visible
from skillaudit.findings.metrics import METRICS
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Section
from skillaudit.report.figures import bounds, rate
from skillaudit.report.html.plots import lay_out_intervals, lay_out_points
from skillaudit.report.html.trajectories import paired_trajectories
from skillaudit.report.sections import sections
from skillaudit.report.standing import flagged, headline, metric_verdicts, summary
from skillaudit.runs.folder import StoredRun

_HERE = Path(__file__).parent
_MOST_CHARACTERS = 20_000


def to_html(report: Report, run: StoredRun) -> str:
    from markupsafe import Markup

    trajectories = paired_trajectories(run)
    # Only `<` can end a script element or open a comment in it.
    data = inert_json(json.dumps(trajectories, separators=(",", ":"))).replace("<", "\\u003c")
    return _fill(
        "page.html",
        ("page", "trajectories"),
        report=report,
        manifest=run.manifest,
        headline=headline(report),
        summary=summary(report),
        flagged=flagged(report),
        gauges=[
            (METRICS[name], report.metrics[name], verdict)
            for name, verdict in metric_verdicts(report).items()
            if name in report.metrics
        ],
        sections=sections(report),
        arms=trajectories["arms"],
        data=Markup(data),
    )


def to_page(title: str, shown: Sequence[Section]) -> str:
    """Sections alone, with their plots."""
    return _fill("sections.html", ("page",), title=title, sections=shown)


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
        "kind": lambda each: type(each).__name__,
    }
    templates.globals |= {"lay_out_intervals": lay_out_intervals, "lay_out_points": lay_out_points}

    style, script = (_read(f"{name}.{kind}" for name in assets) for kind in ("css", "js"))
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
