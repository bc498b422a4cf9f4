"""Sanitisation of a student's Markdown cell. The tests parse the HTML as a browser would."""

from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from regression_lab import limits
from regression_lab.collect.notebook_parser import Cell
from regression_lab.report import markdown
from regression_lab.report.markdown import render_cells, render_markdown

VALID_DATA_URL = "data:image/png;base64,AAAA"
IMAGES = {"valid": VALID_DATA_URL, "invalid": 'data:image/png;base64," onerror="y'}


class ParsedHtml(HTMLParser):
    """The start tags, attributes and visible text of an HTML fragment."""

    def __init__(self, fragment):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(str(fragment))
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def parse_rendered_markdown(source):
    return ParsedHtml(render_markdown(source, IMAGES))


@pytest.mark.parametrize("source", ["<script>x</script>", "a <img src=x onerror=y>"])
def test_raw_html_is_shown_as_text(source):
    parsed_html = parse_rendered_markdown(source)
    assert (parsed_html.tags, parsed_html.text.strip()) == (["p"], source)


@pytest.mark.parametrize("latex", [r"\text{<script>}", r"\text{&lt;script&gt;}"])
def test_html_in_formula_is_shown_as_text(latex):
    parsed_html = parse_rendered_markdown(f"${latex}$")
    assert (parsed_html.tags, parsed_html.text.strip()) == (
        ["p", "math", "mrow", "mtext"],
        "<script>",
    )


@pytest.mark.parametrize("latex", [r"\href{javascript:x}{y}", r"\style{position:fixed}{y}"])
def test_formula_has_no_link_or_style_attribute(latex):
    parsed_html = parse_rendered_markdown(f"${latex}$")
    assert (parsed_html.attributes, parsed_html.text.strip()) == ([("display", "inline")], "y")


def test_formula_with_non_mathml_element_is_shown_as_code(monkeypatch):
    formula = ElementTree.fromstring("<math><script>x</script></math>")
    monkeypatch.setattr(markdown, "convert_to_element", lambda latex, display: formula)
    parsed_html = parse_rendered_markdown("$non_mathml$")
    assert (parsed_html.tags, parsed_html.text.strip()) == (["p", "code"], "non_mathml")


def test_invalid_formula_is_shown_as_code():
    parsed_html = parse_rendered_markdown(r"$<b>^$")
    assert (parsed_html.tags, parsed_html.text.strip()) == (["p", "code"], "<b>^")


@pytest.mark.parametrize(
    ("url", "expected_attributes"),
    [
        ("https://example.org", [("href", "https://example.org")]),
        ("javascript:x", []),
        ("../grades.csv", []),
    ],
)
def test_only_http_links_are_rendered(url, expected_attributes):
    parsed_html = parse_rendered_markdown(f"[label]({url})")
    assert (parsed_html.attributes, parsed_html.text.strip()) == (expected_attributes, "label")


def test_remote_image_is_replaced_by_its_url():
    parsed_html = parse_rendered_markdown("![b](http://localhost/b.png)")
    assert parsed_html.tags == ["p"] and "http://localhost/b.png" in parsed_html.text


@pytest.mark.parametrize(
    ("attachment_name", "expected_url"),
    [("valid", VALID_DATA_URL), ("invalid", ""), ('"onerror=', "")],
)
def test_only_valid_attachment_is_embedded(attachment_name, expected_url):
    parsed_html = parse_rendered_markdown(f"![c](attachment:{attachment_name})")
    assert parsed_html.attributes == [("src", expected_url), ("alt", "An attached image")]


def test_attachment_is_embedded_only_once():
    parsed_html = parse_rendered_markdown("![a](attachment:valid) ![b](attachment:valid)")
    assert [value for name, value in parsed_html.attributes if name == "src"] == [
        VALID_DATA_URL,
        "",
    ]


def test_unbalanced_brackets_are_shown_as_text():
    source = "[" * 5000
    assert parse_rendered_markdown(source).text.strip() == source


def test_oversized_cell_is_shown_as_preformatted_text():
    source = "<b>" + "x" * limits.MAX_ANSWER_CHARACTERS
    parsed_html = parse_rendered_markdown(source)
    assert (parsed_html.tags, parsed_html.text) == (["pre"], source)


@pytest.mark.parametrize(
    "latex",
    [r"\def\x{yy}\x", r"\newcommand{\x}{yy}\x", "y" * (limits.MAX_FORMULA_CHARACTERS + 1)],
    ids=len,
)
def test_macro_or_oversized_formula_is_shown_as_code(latex):
    assert parse_rendered_markdown(f"${latex}$").tags == ["p", "code"]


@pytest.mark.parametrize("prefix", ["", "> ", "- "])
def test_link_definition_is_not_repeated(prefix):
    assert render_markdown(f"{prefix}[a]: https://example.org\n\n[a] [a]", {}).count("example") == 1


def test_cell_past_page_limit_is_shown_as_preformatted_text(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGE_MARKDOWN_CHARACTERS", 10)
    cells = [Cell(is_code=False, source=source) for source in ("$a$ $b$", "$c$ <b>", "*d*")]
    tags = [ParsedHtml(fragment).tags for fragment in render_cells(cells)]
    assert "math" in tags[0] and tags[1:] == [["pre"], ["p", "em"]]
