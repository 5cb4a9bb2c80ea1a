"""What a dry run shows."""

from skillaudit.core.text import count
from skillaudit.findings.plan import Plan
from skillaudit.report.blocks import Bullets, Section


def plan_section(plan: Plan) -> Section:
    effect = f"{plan.smallest_effect * 100:.0f} points" if plan.smallest_effect else "none, with so few"
    facts = [
        f"Episodes: {plan.episodes:,}, of which {plan.cached:,} are cached and {plan.to_run:,} would run",
        f"Estimated tokens: {plan.tokens:,}",
        f"Smallest effect that {count(plan.scenarios, 'scenario')} detect four times in five: {effect}",
    ]
    return Section("Plan", [Bullets(facts)])
