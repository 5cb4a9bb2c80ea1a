"""Tell a command that only looks from one that may act, where a suite has declared neither."""

import re
from collections.abc import Sequence

_PROGRAMS = """
    ack ag basename bat cal cat column cut date df diff dig dir dirname du egrep fd fgrep file free grep
    groups head help hexdump history host hostname id jq less ll locate ls lsof man md5sum more netstat nl
    nslookup od pgrep printenv ps pwd readlink realpath rg sha1sum sha256sum sort ss stat strings tail test
    top tr tree type uname uniq uptime w wc whatis whereis which who whoami xxd
"""
_VERBS = """
    blame cat check checks describe diff doctor explain find get help history info inspect list log logs ls
    outdated ps read search show stat stats status top tree usage version view whoami
"""
_ACTING_VERBS = """
    add apply clean clear create delete deploy destroy disable drop edit enable exec install kill merge move
    mv prune publish purge push put remove reset restart revoke rm run send set start stop update upload
    write
"""
_ACTING_FLAGS = {
    "curl": r"-(?!-)[a-zA-Z]*[dFTXoOK]|--(?:data|form|json|upload|request|output|remote|config)",
    "find": r"-(?:delete|exec|ok|fprint|fls)",
    "sed": r"-[a-zA-Z]*[if]|--(?:in-place|file)|.*[/;\d\s][we](?:\s|$)",
    "yq": r"-[a-zA-Z]*i|--inplace",
}
"""Programs that only look unless they are given one of these."""
_LOOKING_PROGRAMS = frozenset(_PROGRAMS.split())
_LOOKING_VERBS = frozenset(_VERBS.split())
_ACTING = frozenset(_ACTING_VERBS.split())


def is_lookup(words: Sequence[str]) -> bool:
    """Whether the words, from the program's name on, plainly change nothing. In doubt, they may."""
    program, *rest = words
    if program in _LOOKING_PROGRAMS or rest[-1:] == ["--help"] or rest in (["-h"], ["--version"], ["-V"]):
        return True
    if acting := _ACTING_FLAGS.get(program):
        return not any(re.match(acting, word) for word in rest)
    if _ACTING.intersection(part for word in words for part in re.split(r"[-:_=]", word.lower())):
        return False
    # Further on, a word such as `logs` is more likely what is acted on.
    path = [word for word in rest[:3] if re.fullmatch(r"[a-z][a-z:-]*", word)]
    verbs = [re.split("[-:]", word)[0] for word in path]
    return bool(path) and path[0] == rest[0] and bool(_LOOKING_VERBS.intersection(verbs[:2]))
