"""The content of a feedback page."""

import base64
import html
import io
import re

from PIL import Image

from support.grading import grade_files
from support.notebooks import create_submission, find_cell, insert_code_cell, load_solution

# The legend lies outside the axes, so the saved figure must be wider than the default.
WIDE_FIGURE_SOURCE = """\
ax = plots.blank_axes()
ax.plot([0, 1], label='a')
ax.legend(loc=(1.5, 0));"""
MIN_FIGURE_WIDTH_PIXELS = 650


def create_base64_png():
    buffer = io.BytesIO()
    Image.new("RGB", (3, 2)).save(buffer, "png")
    return base64.b64encode(buffer.getvalue()).decode()


def test_page_renders_text_formulas_attachments_and_figures(tmp_path):
    base64_attachment = create_base64_png()
    answer = "It is $\\frac{1}{2}$ ![a](<attachment:my plot.png>)"
    notebook = create_submission(written_answers=[answer], student_name="Ana Li", student_id="7")
    find_cell(notebook, "**Answer 1.")["attachments"] = {
        "my plot.png": {"image/png": base64_attachment}
    }
    insert_code_cell(WIDE_FIGURE_SOURCE, notebook, before=None)

    output = grade_files(tmp_path, {"ana": notebook})
    page_html = (output.directory / output["Ana Li"]["feedback"]).read_text(encoding="utf-8")
    assert "<h1>Ana Li (7)</h1>" in page_html and "<h3>Theory</h3>" in page_html
    assert "<mn>2</mn>" in page_html and "$" not in page_html
    base64_images = re.findall(r'base64,([^"]+)"', page_html)
    assert base64_attachment in base64_images
    assert (
        Image.open(io.BytesIO(base64.b64decode(base64_images[-1]))).width > MIN_FIGURE_WIDTH_PIXELS
    )


def test_pages_omit_marking_notes(tmp_path):
    marking_note = "Each needs its units."
    solution = load_solution()
    assert marking_note in find_cell(solution, "**Answer 1.")["source"]
    output = grade_files(tmp_path, {"key": solution})
    assert marking_note not in html.unescape(output.read_feedback("key") + output.summary_html)
