"""The Jinja environment for the HTML pages. It escapes every value by default."""

import jinja2
from markupsafe import Markup

from labcheck import OUTCOME_STYLES, Outcome, build_feedback, format_inline_html
from regression_lab.report import messages


def render_template(template_name: str, **variables: object) -> str:
    """Return the template `template_name` of templates/, rendered with `variables`."""
    return _ENVIRONMENT.get_template(template_name).render(variables)


def _format_inline_markup(text: str) -> Markup:
    return Markup(format_inline_html(text))  # format_inline_html escapes `text`


def _format_points(points: float | None) -> str:
    return "" if points is None else f"{points:g}"


def _create_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("regression_lab.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        format_inline_markup=_format_inline_markup,
        format_points=_format_points,
    )
    environment.globals.update(
        Outcome=Outcome,
        OUTCOME_STYLES=OUTCOME_STYLES,
        build_feedback=build_feedback,
        messages=messages,
    )
    return environment


_ENVIRONMENT = _create_environment()
