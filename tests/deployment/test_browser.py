"""End-to-end tests of `regression-lab start` in Chromium. Run `make browser-test`."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from http import HTTPStatus

import pytest
from playwright.sync_api import expect

from helpers.checks.labs import LAB_NAMES
from helpers.sliders import STATIC_IMAGE_NOTE
from support.browser import (
    assert_listed_notebooks,
    assert_slider_redraws_figure,
    open_browser_page,
    open_notebook,
    press_keys,
    run_all_cells,
    submit_answer,
    upload_file,
)
from support.files import write_files
from support.grading import grade_paths
from support.notebooks import LAB_01, LAB_03
from support.paths import CLI_PATH

SERVER_URL_PATTERN = re.compile(r"(?P<origin>http://127\.0\.0\.1:\d+)\S+token=(?P<token>\w{20,})")
NOTEBOOK_SETTINGS_PATH = (
    "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
)
NOTEBOOK_SETTINGS = {"windowingMode": "none"}  # keeps every cell in the DOM


@dataclass(frozen=True)
class JupyterServer:
    url: str  # as printed by `regression-lab start`, with the token
    origin: str
    token: str


@pytest.fixture
def server(tmp_path):
    settings_file = {NOTEBOOK_SETTINGS_PATH: json.dumps(NOTEBOOK_SETTINGS).encode()}
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": write_files(tmp_path / "config", settings_file),
        "JUPYTER_RUNTIME_DIR": tmp_path / "runtime",
        "BROWSER": "true",
    }
    with subprocess.Popen(
        [CLI_PATH, "start", tmp_path / "labs"],
        env=environment,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield wait_for_server(process)
        finally:
            process.terminate()
            process.communicate()


@pytest.fixture
def page(server, tmp_path):
    with open_browser_page(tmp_path / "profile") as page:
        page.goto(server.url)
        expect(page.locator(".jp-NotebookPanel h1")).to_contain_text("Start here")
        yield page


def wait_for_server(process):
    """Return the `JupyterServer` whose URL `process` logs."""
    for line in process.stderr:
        if url_match := SERVER_URL_PATTERN.search(line):
            return JupyterServer(url_match[0], url_match["origin"], url_match["token"])
    pytest.fail("JupyterLab exited without logging its URL")


def type_student_name(page, notebook, student_name):
    placeholder = "your name here"
    notebook.locator("em", has_text=placeholder).click()
    press_keys(page, "Enter", "Control+Home", "End", "ArrowLeft")
    press_keys(page, *["Backspace"] * len(placeholder))
    page.keyboard.type(student_name)


def save_notebook(page, lab_name):
    def is_save_response(response):
        return response.request.method == "PUT" and f"{lab_name}.ipynb" in response.url

    with page.expect_response(is_save_response):
        page.keyboard.press("Control+s")


def shut_down_kernels(page, server):
    headers = {"Authorization": f"token {server.token}"}
    sessions_url = f"{server.origin}/api/sessions"
    for session in page.request.get(sessions_url, headers=headers).json():
        page.request.delete(f"{sessions_url}/{session['id']}", headers=headers)


def test_server_rejects_a_request_without_the_token(server, tmp_path):
    with open_browser_page(tmp_path / "profile") as page:
        assert page.request.get(f"{server.origin}/api/contents").status == HTTPStatus.FORBIDDEN


def test_student_completes_an_exercise_and_the_saved_notebook_is_graded(page, tmp_path):
    assert_listed_notebooks(page, LAB_NAMES)

    # A preview of this file would show an error dialog, which would block the next step.
    write_files(tmp_path, {"excel.csv": "m²,€\n1,2".encode("cp1252")})
    upload_file(page, tmp_path / "excel.csv")
    notebook = open_notebook(page, LAB_01)
    type_student_name(page, notebook, "Ana Li")
    run_all_cells(page, notebook)
    expect(notebook).to_contain_text("0 of 7 right")
    expect(notebook.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)

    submit_answer(page, notebook, "mean", "return sum(values)")
    feedback = notebook.locator(".jp-OutputArea-output", has_text="mean: not right yet.")
    expect(feedback).to_contain_text("That is the total")
    expect(feedback.get_by_text("Hint 2 of 2")).to_be_hidden()
    feedback.get_by_text("Hint 1 of 2").click()
    expect(feedback.get_by_text("Hint 2 of 2")).to_be_visible()

    submit_answer(page, notebook, "mean", "return sum(values) / len(values)")
    expect(notebook).to_contain_text("✓ mean: right.")
    save_notebook(page, LAB_01)
    expect(page.get_by_text("Jupyter news")).to_have_count(0)

    output = grade_paths([tmp_path / "labs" / f"{LAB_01}.ipynb"], tmp_path / "grades")
    assert output["Ana Li"]["score"] == "1"
    assert "mean" not in output.get_failed_exercises("Ana Li")


def test_slider_falls_back_to_a_static_image_without_its_kernel(server, page):
    notebook = open_notebook(page, LAB_03)
    run_all_cells(page, notebook)
    assert_slider_redraws_figure(notebook)
    static_image_note = notebook.get_by_text(STATIC_IMAGE_NOTE)
    expect(static_image_note).to_be_hidden()

    save_notebook(page, LAB_03)
    shut_down_kernels(page, server)
    page.goto(f"{server.origin}/lab/tree/{LAB_03}.ipynb?reset")
    widget_error = page.get_by_text("model not found")
    expect(widget_error).to_be_attached()
    expect(widget_error).to_be_hidden()
    expect(static_image_note).to_be_visible()
