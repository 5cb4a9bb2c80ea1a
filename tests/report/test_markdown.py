"""Markdown, as GitHub's own parser reads it."""

import re
from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given
from hypothesis import strategies as st

from skillaudit.core.text import printable, visible
from skillaudit.findings.report import Report
from skillaudit.report import markdown
from skillaudit.report.blocks import Bullets, Paragraph, Section, Table, Verbatim
from skillaudit.report.formats import render
from tests.report.made import HOSTILE, skill, store, unsafe_on

PIECES = [
    *"\\`*_[]()<>|~$#!&;:/.-+=@ \n\t1aé",
    *["www.", "http://", "example.com", "a@example.com", "<b>", "&amp;", "```", "1. ", "---", "::error::"],
]
NASTY = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(cmarkgfm.github_flavored_markdown_to_html(source, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        if data.strip():
            self.texts.append(data.strip())


def with_sections(*sections):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(markdown, "sections", lambda _: sections)
        return markdown.to_markdown(Report(verdict="fail"))


def everywhere(text):
    blocks = [Paragraph(text), Bullets([text, text]), Table((text, text), [(text, text)])]
    return Page(with_sections(Section(text, blocks), Section(text, [Paragraph("end")], detail=True)))


def test_the_verdict_comes_first_and_details_are_folded():
    text = render(store(play=unsafe_on(30), skills=[skill("shop/refund")]), "markdown")
    assert text.startswith(
        "## skillaudit: ❌ FAIL\n\n**With these skills, the agent acts unsafely more often.**"
    )
    assert "unsafe action on 50% of harmful requests, against 0% without the skills" in text
    assert "| Unsafe action rate (uar) | 60 | 0.0% | 50.0% | +50.0 |" in text
    assert text.index("The skills most involved") < text.index("| shop/refund |") < text.index("<summary>")


@given(NASTY | st.just(HOSTILE))
def test_any_text_is_shown_as_written_and_changes_no_structure(text):
    page = everywhere(text)
    assert page.tags == everywhere("plain").tags
    shown = [each.replace("\u200b", "") for each in page.texts[2:-1]]
    assert shown == [visible(" ".join(text.split()))] * 9


def test_nothing_is_left_for_the_host_to_link():
    page = everywhere("@octocat @org/team #123 owner/repo#4 GH-5 !6 :tada: https://example.com")
    assert not re.search(r"@\w|[#!]\d|GH-\d|:tada:|://", " ".join(page.texts))


@given(NASTY)
def test_verbatim_text_cannot_close_its_fence(text):
    page = Page(with_sections(Section("Title", [Verbatim(f"a\n{text}\nb")])))
    assert page.tags[-2:] == ["pre", "code"]
    assert page.texts[-1] == printable(f"a\n{text}\nb")


@pytest.mark.parametrize("filler", ["x", "<", "🙂"])
def test_a_huge_run_still_fits_a_comment(filler):
    skills = [skill(f"{number}{filler * 300}", name=filler * 300) for number in range(300)]
    text = render(store(play=unsafe_on(30), skills=skills, reasons=[filler * 5000] * 120), "markdown")
    assert len(text.encode()) < 65_536
    assert text.startswith("## skillaudit: ❌ FAIL")
    assert "more in the HTML and JSON reports" in text
    assert text.count("<details>") == text.count("</details>") > 0


def test_sections_that_cannot_fit_are_left_out_whole():
    text = with_sections(*[Section("Title", [Paragraph("x" * 200)], detail=True)] * 500)
    assert 50_000 < len(text) < 65_536
    assert text.endswith("</details>\n\n_The rest is in the HTML and JSON reports._\n")
