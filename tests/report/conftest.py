import pytest

from tests.report.browser import Page, start


@pytest.fixture(scope="session")
def browser():
    if not (started := start()):
        pytest.skip("chromium and chromedriver are not on PATH")
    with started:
        yield started


@pytest.fixture
def page(browser):
    yield Page(browser)
    # The console would show a script's error, and whatever the page's policy had to stop.
    assert browser.get_log("browser") == []
