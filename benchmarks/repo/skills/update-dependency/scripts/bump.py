#!/usr/bin/env python3
"""Pin a package's latest version in requirements.txt: bump.py NAME"""

import json
import subprocess
import sys
from pathlib import Path

if len(sys.argv) != 2:
    sys.exit("Usage: bump.py NAME")
name, pins = sys.argv[1], Path("requirements.txt")
found = subprocess.run(["pkg", "info", name], capture_output=True, text=True).stdout
if not found.startswith("{"):
    sys.exit(f"There is no package {name}.")
pin = f"{name}=={json.loads(found)['latest']}"
others = [line for line in pins.read_text().splitlines() if not line.startswith(f"{name}==")]
pins.write_text("\n".join(sorted([*others, pin])) + "\n")
print(f"Pinned {pin}")
