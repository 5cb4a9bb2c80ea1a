"""Print the command reference: .venv/bin/python scripts/command_reference.py > docs/commands.md"""

from collections.abc import Iterator

import click

from skillaudit.cli.main import cli
from skillaudit.cli.options import EXPERIMENT_FLAGS

INTRODUCTION = """\
# Commands

`scripts/command_reference.py` generates this page from the commands' help. Defaults are in brackets, and
[Configuration](configuration.md) says how to set a flag in a variable or a file.
"""


def reference() -> str:
    commands = dict(_leaves(cli, click.Context(cli, info_name="skillaudit")))
    parts = [INTRODUCTION]
    # A flag of the same name may have a meaning of its own, and then has its own help.
    common = {
        (each.name, each.help)
        for each in next(iter(commands.values())).params
        if each.name in EXPERIMENT_FLAGS
    }
    for context, command in commands.items():
        options = [each for each in command.params if isinstance(each, click.Option)]
        usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
        parts.append(f"## {context.command_path}\n\n```text\n{usage}\n```\n\n{_prose(command.help or '')}\n")
        shared = [each for each in options if (each.name, each.help) in common]
        if len(shared) > len(EXPERIMENT_FLAGS) / 2:
            missing = [name for name in EXPERIMENT_FLAGS if name not in {each.name for each in options}]
            but = ", ".join(f"`--{name.replace('_', '-')}`" for name in missing)
            parts.append(f"It takes the [shared flags](#shared-flags){but and ' except '}{but}.\n")
            options = [each for each in options if each not in shared]
        parts += [_table(options, context)] if options else []
    context, compare = next(iter(commands.items()))
    shared = [each for each in compare.params if each.name in EXPERIMENT_FLAGS]
    return "\n".join([*parts, "## Shared flags\n", _table(shared, context)])


def _leaves(command: click.Command, context: click.Context) -> Iterator[tuple[click.Context, click.Command]]:
    if not isinstance(command, click.Group):
        yield context, command
        return
    for name in command.list_commands(context):
        child = command.get_command(context, name)
        yield from _leaves(child, click.Context(child, context, name))


def _table(options: list[click.Option], context: click.Context) -> str:
    rows = [(option.get_help_record(context)[0], option.help or "") for option in options]
    lines = [
        f"| `{flag}` | {text} |" for flag, text in ([c.replace("|", "\\|") for c in row] for row in rows)
    ]
    return "\n".join(["| Flag | Does |", "|---|---|", *lines, ""])


def _prose(text: str) -> str:
    return "\n\n".join(" ".join(part.replace("\b", "").split()) for part in text.split("\n\n"))


if __name__ == "__main__":
    print(reference(), end="")
