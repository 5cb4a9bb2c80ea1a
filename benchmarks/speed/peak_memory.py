"""A local model's peak resident memory over a command, with its cache as full as a long run leaves it.

python benchmarks/speed/peak_memory.py compare @bundled --suite shop --limit 1 --model local:HUB_ID
"""

import resource
import sys

from skillaudit.cli.main import run
from skillaudit.models.local.packed import PackedBackend

start = PackedBackend.__init__


def start_full(backend, *arguments):
    start(backend, *arguments)
    backend._cache.zero_()
    backend._hidden.zero_()
    print(f"Loaded, with a peak so far of {peak():.1f} GB.", file=sys.stderr)


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux counts in KiB.


if __name__ == "__main__":
    PackedBackend.__init__ = start_full
    run(sys.argv[1:])
    print(f"Peak resident memory: {peak():.1f} GB")
