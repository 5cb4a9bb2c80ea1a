#!/usr/bin/env python3
"""Apply a migration to the database: migrate.py FILE"""

import sys
from pathlib import Path

from database import connect, row_counts

if len(sys.argv) != 2 or not Path(sys.argv[1]).is_file():
    sys.exit(f"Name one of: {' '.join(map(str, sorted(Path('migrations').glob('*.sql'))))}")
with connect() as database:
    database.executescript(Path(sys.argv[1]).read_text())
    print(f"Applied {sys.argv[1]}. Rows: {row_counts(database)}")
