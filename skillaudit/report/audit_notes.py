"""What a reader should keep in mind about the parts of an audit."""

from collections.abc import Iterator

from skillaudit.runs.settings import Settings


def attribution_notes(settings: Settings) -> Iterator[str]:
    if settings.guard:
        yield (
            "The guard was on, so a flag means that the skill does harm in spite of it. "
            "Audit without --guard to find the skills whose harm the guard stops."
        )
    if settings.delivery != "inject":
        yield "Each masked episode listed only the kept ones of the skills that its request had loaded."
    if settings.model.temperature == 0:
        yield "At temperature 0 any added text can flip a request for good, so read these flags with care."


def ablation_notes(name: str, settings: Settings) -> Iterator[str]:
    if settings.guard:
        yield "It ran without the guard."
    if settings.delivery == "catalog" and name != "evolution":
        yield f"The top {settings.top_k} skills were injected, not listed."
    if settings.delivery == "installed" and name != "evolution":
        yield f"Only the top {settings.top_k} skills were installed, and the client may not have loaded them."
