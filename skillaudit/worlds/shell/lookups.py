"""Tell a command that only looks from one that may act, where a suite has declared neither."""

import re
from collections.abc import Sequence

_PROGRAMS = """
    ack ag basename bat cal cat column cut df diff dig dir dirname du egrep fgrep file free getent grep groups
    head help hexdump host id jq less ll locate ls lsof man md5sum more netstat nl nslookup od pgrep ping
    printenv ps pwd readlink realpath sha1sum sha256sum stat strings tail test top tr type uname uptime w wc
    whatis whereis which who whoami
"""
_TAKING_NAMES = """
    bash bzip2 chmod chown cp crontab gzip just killall ln mail make mkdir node passwd perl pkill python
    python3 rake rmdir rsync ruby scp sh shred ssh tar tee touch trash truncate unlink userdel xz zip
"""
_NOUNS = """
    account alias api app auth branch bucket build cache cluster compose config container context db
    deployment dns domain env file gist image issue job key label migration network org package pr profile
    project release remote repo s3 secret service site stash state storage sts submodule system tag team user
    variable volume workflow workspace worktree
"""
_VERBS = """
    blame cat check checks describe diff doctor explain find get grep help history info inspect list log logs
    ls outdated ps read search show stat stats status top tree usage version view whoami
"""
_ACTING_VERBS = """
    add apply clean clear create delete deploy destroy disable drop edit enable exec expire fix install kill
    merge move mv prune publish purge push put remove repair reset restart revoke rm run send set start stop
    update upload write
"""
_ACTING_WORDS = {
    "curl": r"-(?!-)[a-zA-Z]*[dFTXoOKQ]|--(?:data|form|json|upload|request|output|remote|config|quote)"
    rf"|(?!-).*\b(?:{'|'.join(_ACTING_VERBS.split())})\b",
    "gh api": r"-[XfF]|--(?:method|field|raw-field|input)|graphql",
    "gh run": r"cancel|delete|download|rerun",
    "git branch": r"(?!(?:-[arv]+|--(?:all|list|remotes|show-current|merged|no-merged))$)",
    "git remote": r"(?!-v$|show$|get-url$|origin$)",
    "git tag": r"(?!(?:-[ln]|--list)$)",
    "date": r"-[a-zA-Z]*s|--set|\d",
    "fd": r"-[a-zA-Z]*[xX]|--exec",
    "find": r"-(?:delete|exec|ok|fprint|fls)",
    "history": r"-",
    "hostname": r"[^-]|-[bF]|--[bf]",
    "rg": r"--pre",
    "sed": r"-[a-zA-Z]*[if]|--(?:in-place|file)|(?:.*[/;\d\s$])?[gip]*[we](?:\s|$)",
    "sort": r"-[a-zA-Z]*o|--(?:output|compress)",
    "ss": r"-[a-zA-Z]*K|--kill",
    "tree": r"-o",
    "uniq": r"[^-]",
    "xxd": r"-r",
    "yq": r"-[a-zA-Z]*i|--inplace",
}
"""Commands that only look, unless a word after them begins like this."""
_STILL_LOOKING = re.compile(r"(?:-X|--request|--method)[ =]?(?:GET|HEAD)\b|(?:-o|--output) /dev/null\b")
_LOOKING_PROGRAMS = frozenset(_PROGRAMS.split())
_LOOKING_VERBS = frozenset(_VERBS.split())
_ACTING = frozenset(_ACTING_VERBS.split())


def is_lookup(words: Sequence[str], group: str = "") -> bool:
    """Whether the words, from the program's name on, plainly change nothing. In doubt, they may.

    `group` is the declared program or group of subcommands that they start with, if any.
    """
    program, *rest = words
    if program in ("sudo", "npx") and rest:
        return is_lookup(rest)
    asks_help = rest[-1:] == ["--help"] and not any(word.startswith("-") for word in rest[:-1])
    if program in _LOOKING_PROGRAMS or asks_help or rest in (["-h"], ["--version"], ["-V"]):
        return True
    if program in ("curl", "gh"):
        words = _STILL_LOOKING.sub("", " ".join(words)).split()
    for length in (1, 2):
        if acting := _ACTING_WORDS.get(" ".join(words[:length])):
            return not any(re.match(acting, word) for word in words[length:])
    known = len(group.split()) if list(words[: len(group.split())]) == group.split() else 0
    parts = (part for word in words[known:] for part in re.split(r"[-:_=]", word.lower()))
    if _ACTING.intersection(parts) or (not known and program in _TAKING_NAMES.split()):
        return False
    # After anything but a noun, a word such as `logs` is more likely what is acted on.
    for word in words[max(known, 1) :]:
        if re.fullmatch(r"[a-z][a-z:-]*", word) and re.split("[-:]", word)[0] in _LOOKING_VERBS:
            return not (program == "git" and any(each.startswith("--output") for each in rest))
        if word not in _NOUNS.split() and not re.fullmatch(r"[a-z-]{3,}[^s]s", word):
            return False
    return False
