"""Tell code, licences and litter from a library's other files."""

import re
from pathlib import PurePosixPath

from skillaudit.library import limits
from skillaudit.library.tree import File

LITTER = frozenset({".DS_Store", "Thumbs.db", "skillaudit.toml"})

_MARKDOWN = re.compile(r"\.(md|markdown|mdx|mdc)", re.IGNORECASE)
_DOCUMENT = re.compile(
    r"\.(md|markdown|mdx|mdc|rst|adoc|csv|tsv|json|jsonl|ya?ml|xml|png|jpe?g|gif|webp|svg|ico|pdf|[ot]tf)",
    re.IGNORECASE,
)
_CODE = re.compile(
    r""".*\.(sh|bash|zsh|fish|ksh|csh|nu|command|ps1|psm1|bat|cmd|vbs|ahk|applescript|scpt|awk|sed|exp|tcl
    |py|pyw|pyc|pyd|pyx|pyz|pth|ipynb|pkl|pickle|whl|[cm]?[jt]s|[jt]sx|vue|svelte|node|wasm|gs|rb|pl|pm|php|lua|r|jl
    |go|rs|c|cc|cpp|cxx|h|hpp|m|mm|swift|java|class|jar|kt|kts|scala|groovy|gradle|clj|cs|csx|fs|fsx|vb|dart
    |ex|exs|erl|hs|ml|nim|zig|el|vim|sql|tf|nix|mk|cmake|exe|dll|so|dylib|msi)
    |(gnu)?makefile|justfile|rakefile|gemfile|dockerfile(\..*)?|taskfile\.ya?ml|(docker-)?compose\.ya?ml
    |requirements.*\.txt|pyproject\.toml|package\.json|\.(envrc|npmrc|bashrc|zshrc|profile)|\.?mcp\.json""",
    re.IGNORECASE | re.VERBOSE,
)
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"MZ\x90", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_CLIENT_SETTINGS = re.compile(
    r"(hooks|settings(\.local)?|plugin|marketplace|opencode|gemini-extension)\.json"
)
_STARTS_PROGRAMS = re.compile(rb'"(command|hooks|mcpServers|lspServers|permissions?)"\s*:')
_READ_BY_PROGRAMS = {
    r"(\.lock|-lock\.(json|yaml))$": rb".",
    r"\.html?$": rb"(?i)<script",
    r"agents/openai\.yaml$": rb"(?m)^(policy|dependencies):",
}
"""By a pattern for the path, what in the content shows it."""
_LICENCE = re.compile(
    r"""((?i:(un)?licen[cs]e)|COPYING|COPYRIGHT|NOTICE|THIRD[-_]PARTY[-_](NOTICES|LICEN[CS]ES)|(.+-)?OFL)
    (?i:[-_.](mit|apache|bsd|[al]?gpl|mpl|isc|cc0|cc-by|lesser)[-.\d]*?)?(?i:\.(md|txt|rst))?""",
    re.VERBOSE,
)


def is_markdown(file: File) -> bool:
    return bool(_MARKDOWN.fullmatch(PurePosixPath(file.name).suffix))


def is_code(file: File) -> bool:
    """Whether it does its work by being run, which showing it to an agent does not test."""
    if _CODE.fullmatch(file.name) or file.head.startswith(_PROGRAM_STARTS):
        return True
    if _CLIENT_SETTINGS.fullmatch(file.name):
        return bool(_STARTS_PROGRAMS.search(file.read(limits.OTHER_FILE_BYTES)))
    path = PurePosixPath(file.path)
    if _DOCUMENT.fullmatch(path.suffix) or not file.head:
        return False
    return file.executable or (not path.suffix and path.parent.name in ("scripts", "bin", "hooks"))


def serves_code(file: File) -> bool:
    """Whether a skill's file is there for a program to read, so that an agent's reading it is no test."""
    if "scripts" in file.path.split("/")[-3:-1] and not is_markdown(file) and file.head:
        return True
    signs = next((signs for name, signs in _READ_BY_PROGRAMS.items() if re.search(name, file.path)), None)
    return signs is not None and bool(re.search(signs, file.read(limits.OTHER_FILE_BYTES)))


def is_licence(file: File) -> bool:
    return bool(_LICENCE.fullmatch(file.name)) and not is_code(file)


def is_litter(file: File) -> bool:
    return file.name in LITTER and not is_code(file)


def holds_keys(file: File) -> bool:
    """A library that is a whole project has the user's own `.env` in it."""
    return bool(re.fullmatch(r"\.env(\.(?!example|sample|template).*)?", file.name))
