"""Render verdicts, hints and notices for a notebook, each as plain text and as HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from labcheck import messages
from labcheck.feedback import build_feedback
from labcheck.formatting import describe_shadowed_name, format_names
from labcheck.models import Exercise, Outcome, ShadowedName, Verdict

type MimeBundle = dict[str, str]


@dataclass(frozen=True)
class OutcomeStyle:
    symbol: str
    caption: str
    colour: str


# Each outcome has its own symbol and caption, so that colour is never the only cue.
OUTCOME_STYLES = {
    Outcome.RIGHT: OutcomeStyle("✓", "right", "#2a8fd0"),
    Outcome.WRONG: OutcomeStyle("✗", "not right yet", "#e08a00"),
    Outcome.NOT_ATTEMPTED: OutcomeStyle("○", "not attempted", "#8c8c8c"),
}
NEUTRAL_COLOUR = OUTCOME_STYLES[Outcome.NOT_ATTEMPTED].colour
CODE_BLOCK_CSS = "margin:.6em 0;padding:.4em .6em;white-space:pre-wrap;word-break:normal"


def render_verdict(verdict: Verdict) -> MimeBundle:
    """Return the feedback on `verdict`, with collapsed hints if the answer is not right."""
    feedback, style = build_feedback(verdict), OUTCOME_STYLES[verdict.outcome]
    heading = f"{style.symbol} {verdict.exercise.name}: {style.caption}."
    plain_text = f"{heading} {feedback.text}"
    html = f"<b>{heading}</b> {format_inline_html(feedback.message)}"
    if feedback.source_lines:
        escaped_source = escape("\n".join(feedback.source_lines))
        html += f'<pre style="{CODE_BLOCK_CSS};background:{style.colour}33">{escaped_source}</pre>'
    html += f"<div>{format_inline_html(feedback.notes)}</div>"
    if feedback.example:
        html += f'<pre style="{CODE_BLOCK_CSS}">{escape(feedback.example)}</pre>'
    if not verdict.is_right:
        plain_text += "\n" + messages.HINT_OFFER.format(name=verdict.exercise.name)
        html += _format_collapsed_hints(verdict.exercise.hints)
    return _create_bundle(plain_text, html, style.colour)


def _format_collapsed_hints(hints: Sequence[str]) -> str:
    """Return `hints` as nested <details> elements, so that opening one hint reveals the next."""
    html = ""
    for hint_number, hint in enumerate(hints, 1):
        title = messages.HINT_TITLE.format(number=hint_number, count=len(hints))
        html += (
            f'<details style="margin-top:.4em"><summary style="cursor:pointer">{title}</summary>'
            + format_inline_html(hint)
        )
    return html + "</details>" * len(hints)


def render_hints(exercise: Exercise, hint_count: int) -> list[MimeBundle]:
    """Return a notice for each of the first `hint_count` hints of `exercise`."""
    notices = []
    for hint_number, hint in enumerate(exercise.hints[:hint_count], 1):
        title = messages.HINT_TITLE.format(number=hint_number, count=len(exercise.hints))
        notices.append(_render_notice(f"{title}: {hint}"))
    return notices


def render_progress(
    verdicts: Sequence[Verdict], shadowed_names: Sequence[ShadowedName]
) -> MimeBundle:
    """Return a table of `verdicts`, followed by how to restore `shadowed_names`."""
    correct_count = sum(verdict.is_right for verdict in verdicts)
    title = messages.PROGRESS_TITLE.format(right_count=correct_count, count=len(verdicts))
    text_rows, html_rows = [], []
    for verdict in verdicts:
        style, exercise_name = OUTCOME_STYLES[verdict.outcome], verdict.exercise.name
        label = build_feedback(verdict).label
        status = f"{style.caption} ({label})" if label else style.caption
        text_rows.append(f"{style.symbol} {exercise_name}: {status}")
        html_rows.append(
            f'<tr><td style="text-align:left"><code>{exercise_name}</code></td>'
            f'<td style="text-align:left">{style.symbol} {escape(status)}</td></tr>'
        )
    notes = [describe_shadowed_name(shadowed_name) for shadowed_name in shadowed_names]
    table_html = f'<table style="margin:.5em 0 0">{"".join(html_rows)}</table>'
    is_complete = correct_count == len(verdicts)
    return _create_bundle(
        "\n".join([title, *text_rows, *notes]),
        f"<b>{title}</b>{table_html}{format_inline_html(' '.join(notes))}",
        OUTCOME_STYLES[Outcome.RIGHT].colour if is_complete else NEUTRAL_COLOUR,
    )


def render_pending_names(exercise_names: Sequence[str]) -> MimeBundle:
    """Return the notice that a cell cannot run until the answers `exercise_names` are correct."""
    pending_text = messages.PENDING_EXERCISES.format(names=format_names(exercise_names))
    return _render_notice(f"{pending_text} {messages.RERUN_CELL}")


def render_shadowed_names(shadowed_names: Sequence[ShadowedName]) -> MimeBundle:
    """Return the notice that a cell cannot run until `shadowed_names` are restored."""
    notes = [describe_shadowed_name(shadowed_name) for shadowed_name in shadowed_names]
    return _render_notice(" ".join([*notes, messages.RERUN_CELL]))


def format_inline_html(text: str) -> str:
    """Return `text` escaped for HTML, with each span between backticks as a <code> element."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _render_notice(text: str) -> MimeBundle:
    return _create_bundle(text, format_inline_html(text), NEUTRAL_COLOUR)


def _create_bundle(plain_text: str, html: str, colour: str) -> MimeBundle:
    css = f"border-left:4px solid {colour};background:{colour}1a;padding:.6em .9em;line-height:1.5"
    return {"text/plain": plain_text, "text/html": f'<div style="{css}">{html}</div>'}
