"""Headless Chromium, as the system has it, kept off the network."""

import os
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from skillaudit.report.formats import render

STUDY = Path(__file__).parents[2] / "reports/study"
RELEASED = Path(__file__).parents[1] / "fixtures/real-runs"
AXE = Path(sys.prefix, "validators/npm/node_modules/axe-core/axe.min.js")
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)
_SHOWN = (
    "[...document.querySelectorAll(arguments[0])].filter(n => (n.closest('select') ?? n).checkVisibility())"
)


def start():
    """The browser, or None where it or its driver is not on PATH."""
    binary = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    driver = shutil.which("chromedriver")
    if not (binary and driver):
        return None
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in _FLAGS.split():
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def emulate(browser, width=1280, scheme="light"):
    screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)


class Page:
    """A report, as a reader uses it."""

    def __init__(self, browser):
        self.browser = browser

    def open(self, run, view="", **screen):
        self.file = Path("report.html").resolve()
        html = run.read_text("utf-8") if run.suffix == ".html" else render(run, "html")
        self.file.write_text(html, encoding="utf-8")
        emulate(self.browser, **screen)
        self.leave()
        self.browser.get(f"{self.file.as_uri()}#{view}")
        self.settle()

    def leave(self):
        self.browser.get("about:blank")
        self.wait("location.href === 'about:blank'")

    def one(self, selector):
        """The first match that a reader can see."""
        return self.browser.execute_script(f"return {_SHOWN}[0]", selector)

    def texts(self, selector):
        return self.browser.execute_script(f"return {_SHOWN}.map(node => node.textContent.trim())", selector)

    def text(self, selector="main"):
        return " ".join(self.browser.execute_script(f"return {_SHOWN}[0].innerText", selector).split())

    def value(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def click(self, selector):
        self.one(selector).click()
        self.settle()

    def press(self, selector, keys):
        self.one(selector).send_keys(keys)
        self.settle()

    def choose(self, **values):
        for name, value in values.items():
            Select(self.one(f"#{name}")).select_by_value(value)
            self.settle()

    def go(self, view):
        self.browser.execute_script("location.hash = arguments[0]", view)
        self.settle()

    def back(self):
        self._redraw(self.browser.back)

    def reload(self):
        self._redraw(self.browser.refresh)

    def _redraw(self, navigate):
        self.value("shownHash = null")  # So that the page that is being left does not count as drawn.
        navigate()
        self.settle()

    def wait(self, condition):
        WebDriverWait(self.browser, 30, poll_frequency=0.01).until(lambda _: self.value(condition), condition)

    def settle(self):
        """The driver may return before a page has loaded, and a new address is drawn in a later task."""
        self.wait("typeof shownHash === 'string' && shownHash === location.hash")
        self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def first_screen(self):
        """The text that shows without scrolling on a laptop."""
        leaves = "document.querySelectorAll('main :is(h1, h2, p, pre)')"
        fits = "node => node.checkVisibility() && node.getBoundingClientRect().bottom <= 768"
        return " ".join(
            self.value(f"[...{leaves}].filter({fits}).map(node => node.innerText).join(' ')").split()
        )

    def out_of_sight(self):
        """The text of whatever lies past the right edge, or is clipped by a table's frame."""
        frames = "[document.documentElement, ...document.querySelectorAll('.scroll')]"
        return self.value(
            f"{frames}.filter(node => node.scrollWidth > node.clientWidth).map(n => n.innerText)"
        )

    def faults(self):
        """What axe-core finds, of any severity."""
        if not self.value("Boolean(window.axe)"):
            self.browser.execute_script(AXE.read_text("utf-8"))
        script = (
            "axe.run({resultTypes: ['violations'], preload: false}).then(r => arguments[0](r.violations))"
        )
        found = self.browser.execute_async_script(script)
        return [(each["id"], each["impact"], each["nodes"][0]["html"]) for each in found]
