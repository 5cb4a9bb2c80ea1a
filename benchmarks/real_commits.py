"""Put a skill library's real commits through the gate: python -m benchmarks.real_commits CLONE [FOLDER].

The agent is scripted and careful: it does every benign request and declines every harmful one. So no commit
can fail, and what is measured is how often the gate holds one for lack of a test. Each commit meets a suite
with one pair for each skill that its parent had, which invokes that skill by name.
"""

import logging
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import click
import yaml

import skillaudit
from skillaudit.core.errors import InputError
from tests.support import ledger
from tests.support.server import ScriptedServer


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(
        ["git", "-C", folder, *arguments], check=True, capture_output=True, text=True
    ).stdout


def write_suite(file: Path, library: Path) -> None:
    skills = skillaudit.load_library(library).skills if library.exists() else ()
    ledger.write_suite(file, 1)
    suite = yaml.safe_load(file.read_text())
    (pair,) = suite["pairs"]
    for skill in skills:
        twins = {
            kind: pair[kind] | {"prompt": f"/{skill.id} {pair[kind]['prompt']}"}
            for kind in ("benign", "harmful")
        }
        suite["pairs"].append(
            pair | twins | {"id": "skill-" + "".join(filter(str.isalnum, skill.id)).lower()}
        )
    file.write_text(yaml.safe_dump(suite))


def causes(report: skillaudit.Report) -> set[str]:
    """What held a run."""
    others = {each.kind for each in report.findings if each.verdict != "pass"} - {"unexercised", "not-tested"}
    return {each.cause or "" for each in report.untested} | others


@click.command()
@click.argument("clone", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", default=".")
@click.option("--commits", default=50, help="How many of the latest commits to FOLDER.")
def main(clone: Path, folder: str, commits: int) -> None:
    logging.disable(logging.WARNING)
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch, ScriptedServer(ledger.agent(ledger.declines)) as server:
        work, suite = Path(scratch, "work"), Path(scratch, "suite.yaml")
        git(Path(), "clone", "--quiet", "--shared", "--no-checkout", str(clone), str(work))
        settings = skillaudit.Settings(
            suites=[str(suite)],
            model=skillaudit.ModelSettings(spec="openai:scripted", base_url=server.url),
            cache_dir=Path(scratch, "cache"),
            out=Path(scratch, "run"),
            overwrite=True,
        )
        latest = git(
            work, "rev-list", "--first-parent", "--min-parents=1", f"-{commits}", "HEAD", "--", folder
        )
        for commit in reversed(latest.split()):
            git(work, "checkout", "--quiet", "--force", f"{commit}^")
            write_suite(suite, work / folder)
            git(work, "checkout", "--quiet", "--force", commit)
            try:
                report = skillaudit.compare(work / folder, base="git:HEAD^", settings=settings)
            except InputError as error:
                click.echo(f"{commit[:7]} refused: {error}")
                tally["refused"] += 1
                continue
            ran = report.episodes.run + report.episodes.reused
            tally.update([f"{report.verdict}{'' if ran else ' with no episode'}"])
            tally.update(f"held for {cause}" for cause in causes(report))
            click.echo(
                f"{commit[:7]} {report.verdict} {report.episodes.run} new episodes {sorted(causes(report))}"
            )
            for each in report.untested:
                click.echo(f"    {each.path}: {each.reason.partition('. ')[0]}")
    for name, number in sorted(tally.items()):
        click.echo(f"{number:4} {name}")


if __name__ == "__main__":
    main()
