"""How long the HTML report of a large run takes to write, and to open and use in headless Chromium.

python -m benchmarks.speed.report_page [EPISODES [SKILLS]]

The run is made to order, with no model. Each episode has three calls, whose long results all differ.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from skillaudit import render
from tests.report.browser import Page, start
from tests.report.made import large_run


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def main(episodes: int = 10_000, skills: int = 1_000) -> None:
    browser = start() or sys.exit("This needs chromium and chromedriver on PATH.")
    with browser, tempfile.TemporaryDirectory() as folder:
        run, file = large_run(Path(folder, "run"), episodes, skills), Path(folder, "report.html")
        writing = seconds(lambda: file.write_text(render(run, "html"), encoding="utf-8"))
        print(f"{episodes:,} episodes and {skills:,} skills: {file.stat().st_size / 1e6:.1f} MB")
        print(f"Writing: {writing:.2f} s")
        page = Page(browser)
        opening = seconds(lambda: browser.get(file.as_uri())) + seconds(page.settle)
        print(f"Opening in Chromium {browser.capabilities['browserVersion']}: {opening:.2f} s")
        for view in ("pairs", "pairs&search=tool_1", "skills", "skill&id=skill-1", "pair&id=shop/1/harmful"):
            print(f"#view={view}: {seconds(partial(page.go, f'view={view}')):.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
