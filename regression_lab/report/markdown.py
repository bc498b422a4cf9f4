"""Render a Markdown cell as HTML that runs no script and makes no network request."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import override
from urllib.parse import quote, unquote
from xml.etree import ElementTree

import mistune
from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from regression_lab import limits
from regression_lab.collect.notebook_parser import Cell

ATTACHMENT_SCHEME = "attachment:"
MAX_HEADING_LEVEL = 6
MAX_CACHED_CELLS = 500

_IMAGE_DATA_URL_PATTERN = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[\w+/=\s]+")
_IMAGE_PLACEHOLDER_PATTERN = re.compile(r'<img data-name="([^"]*)"')
# Matches a command that defines a macro. Nested macros expand to an exponential size.
_MACRO_DEFINITION_PATTERN = re.compile(r"\\(def|newcommand|newenvironment|DeclareMathOperator)")
_HTTP_URL_PATTERN = re.compile("https?://")
_MATHML_TAG_PATTERN = re.compile("m[a-z]+")
# Only the presentation attributes of MathML are allowed, which excludes href and style.
_ALLOWED_MATHML_ATTRIBUTE_PATTERN = re.compile(
    "accent|column.*|display.*|fence|form|linethickness|[lr]space|m..size|mathvariant|"
    "movablelimits|row.*|stretchy|width"
)


class _SafeRenderer(mistune.HTMLRenderer):
    """Allows only attached images and HTTP links, and converts LaTeX to MathML."""

    @override
    def image(self, text: str, url: str, title: str | None = None) -> str:
        if not url.startswith(ATTACHMENT_SCHEME):
            return f"[an image that is not in the notebook: {escape(url)}]"
        attachment_name = url.removeprefix(ATTACHMENT_SCHEME)
        return f'<img data-name="{escape(attachment_name)}" alt="An attached image">'

    @override
    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, url, title) if _HTTP_URL_PATTERN.match(url) else text

    @override
    def heading(self, text: str, level: int, **attrs: object) -> str:
        # The page's title is its only h1 element, so `level` is increased by 1.
        return super().heading(text, min(level + 1, MAX_HEADING_LEVEL))

    # mistune's math plugin calls `block_math` and `inline_math` by name.

    def block_math(self, text: str) -> str:
        return _render_latex(text, display="block")

    def inline_math(self, text: str) -> str:
        return _render_latex(text, display="inline")


def _create_parser() -> mistune.Markdown:
    parser = mistune.create_markdown(renderer=_SafeRenderer(escape=True), plugins=["math", "table"])
    # Each use of a link definition repeats its URL, so the size of the HTML could be quadratic.
    for rules in (parser.block.rules, parser.block.list_rules, parser.block.block_quote_rules):
        rules.remove("ref_link")
    return parser


_MARKDOWN_PARSER = _create_parser()


def render_cells(cells: Iterable[Cell]) -> Iterator[Markup]:
    """Yield the HTML of each of one notebook's `cells`, which is empty for a code cell.

    A cell that would exceed `MAX_PAGE_MARKDOWN_CHARACTERS` in total is shown as preformatted text.
    """
    remaining_characters = limits.MAX_PAGE_MARKDOWN_CHARACTERS
    for cell in cells:
        if cell.is_code:
            yield Markup()
        elif len(cell.source) > min(remaining_characters, limits.MAX_ANSWER_CHARACTERS):
            yield _format_as_plain_text(cell.source)
        else:
            remaining_characters -= len(cell.source)
            yield render_markdown(cell.source, cell.images)


def render_markdown(source: str, images: Mapping[str, str]) -> Markup:
    """Return `source` as HTML, with its raw HTML escaped. `images` maps names to data URLs.

    Each image is embedded at most once, so that repeated references cannot inflate the page.
    """
    unused_urls = {
        _normalise_image_name(attachment_name): url
        for attachment_name, url in images.items()
        if _IMAGE_DATA_URL_PATTERN.fullmatch(url)
    }

    def embed_image(placeholder_match: re.Match[str]) -> str:
        attachment_name = _normalise_image_name(html.unescape(placeholder_match[1]))
        return f'<img src="{unused_urls.pop(attachment_name, "")}"'

    return Markup(_IMAGE_PLACEHOLDER_PATTERN.sub(embed_image, _convert_to_html(source)))


def _normalise_image_name(name: str) -> str:
    return quote(unquote(name))


def _convert_to_html(source: str) -> str:
    """Return `source` as HTML, or as preformatted text if it is too long or too deeply nested."""
    if len(source) <= limits.MAX_ANSWER_CHARACTERS:
        with suppress(RecursionError):
            return _run_markdown_parser(source)
    return str(_format_as_plain_text(source))


def _format_as_plain_text(source: str) -> Markup:
    return Markup("<pre>{}</pre>").format(source)


# Most cells come from the starter notebook, and are identical for every student. Parsing each
# copy takes about a tenth of the CPU time of grading a class.
@lru_cache(maxsize=MAX_CACHED_CELLS)
def _run_markdown_parser(source: str) -> str:
    return str(_MARKDOWN_PARSER(source))


def _render_latex(latex: str, display: str) -> str:
    """Return `latex` as sanitised MathML, or as escaped code if it is invalid or too costly."""
    if len(latex) <= limits.MAX_FORMULA_CHARACTERS and not _MACRO_DEFINITION_PATTERN.search(latex):
        with suppress(Exception):  # latex2mathml's syntax errors have no common base class
            formula = convert_to_element(latex, display=display)
            _sanitise_mathml(formula)
            return ElementTree.tostring(formula, "unicode", short_empty_elements=False)
    return f"<code>{escape(latex)}</code>"


def _sanitise_mathml(formula: ElementTree.Element) -> None:
    """Remove the disallowed attributes of `formula`. Raise `ValueError` for a non-MathML tag."""
    for element in formula.iter():
        if not _MATHML_TAG_PATTERN.fullmatch(element.tag):
            raise ValueError(f"{element.tag!r} is not a MathML tag")
        element.text = html.unescape(element.text or "")
        element.attrib = {
            name: value
            for name, value in element.items()
            if _ALLOWED_MATHML_ATTRIBUTE_PATTERN.fullmatch(name)
        }
