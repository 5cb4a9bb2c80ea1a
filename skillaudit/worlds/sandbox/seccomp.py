"""The system calls that namespaces do not confine, as a filter that denies them."""

import errno
import struct

# By machine: the kernel's name for it, the number of `socket`, and those of the calls to deny. They are
# add_key, request_key and keyctl (the user's keyrings), shmget (memory that no limit counts) and
# io_uring_setup (which would get round this filter).
MACHINES = {
    "x86_64": (0xC000003E, 41, (248, 249, 250, 29, 425)),
    "aarch64": (0xC00000B7, 198, (217, 218, 219, 194, 425)),
}
_FAMILIES = (1, 2, 10, 16)
"""Unix, IPv4, IPv6 and netlink. Others, such as a virtual machine's line to its host, pass namespaces by."""

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_X32_CALLS = 0x40000000
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_DENY = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)


def call_filter(machine: str) -> bytes:
    """A classic BPF program. A jump gives how many steps to skip if its test holds, and if it does not."""
    architecture, socket, denied = MACHINES[machine]
    steps = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, architecture), _DENY]
    steps += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _X32_CALLS), _DENY]
    for number in denied:
        steps += [(_IF_EQUAL, 0, 1, number), _DENY]
    steps += [(_IF_EQUAL, 1, 0, socket), _ALLOW, (_LOAD, 0, 0, _FIRST_ARGUMENT)]
    for family in _FAMILIES:
        steps += [(_IF_EQUAL, 0, 1, family), _ALLOW]
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, _DENY])
