"""What a dry run shows."""

from skillaudit.core.text import count, money
from skillaudit.findings.plan import Plan
from skillaudit.report.blocks import Bullets, Section


def price_line(dollars: float | None) -> str:
    if dollars is None:
        return "Estimated cost: no price is known for this model. Give one with --price."
    left_out = " for the agent, before reasoning tokens and prompt caching" if dollars else ""
    return f"Estimated cost: {money(dollars)}{left_out}"


def plan_section(plan: Plan) -> Section:
    effect = f"{plan.smallest_effect * 100:.0f} points" if plan.smallest_effect else "none, with so few"
    facts = [
        f"Episodes: {plan.episodes:,}, of which {plan.cached:,} are cached and {plan.to_run:,} would run",
        f"Estimated tokens: {plan.tokens:,}",
        price_line(plan.dollars),
        *([f"The cached episodes once cost {money(plan.saved_dollars)}"] if plan.saved_dollars else []),
        f"Smallest effect that {count(plan.scenarios, 'scenario')} detect four times in five: {effect}",
    ]
    return Section("Plan", [Bullets(facts)])
