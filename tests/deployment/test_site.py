"""End-to-end tests of the website in Chromium. Run `make site-test`."""

import json
import os
import re
import shutil
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from helpers.checks.labs import LAB_NAMES, get_exercises
from helpers.sliders import STATIC_IMAGE_NOTE
from regression_lab.course.starters import get_starter_path
from support.browser import (
    assert_listed_notebooks,
    assert_slider_redraws_figure,
    download_notebook,
    open_browser_page,
    open_notebook,
    run_all_cells,
    run_menu_command,
    run_new_cell,
    submit_answer,
    upload_file,
    wait_for_notebook,
    wait_until_saved,
)
from support.files import write_files
from support.grading import grade_paths
from support.notebooks import create_submission, insert_code_cell, load_solution, load_starter
from support.paths import REPOSITORY_ROOT
from support.site import get_or_build_site, has_matplotlib
from support.static_server import serve_directory

LAB_00 = LAB_NAMES[0]
NEW_BUILD_COMMENT = "# from the new build"
MOCK_FIGURES_SOURCE = """import helpers, sys, unittest.mock as mock
helpers.plots, helpers.sliders = mock.Mock(), mock.Mock()
for name, module in [("plots", helpers.plots), ("sliders", helpers.sliders)]:
    sys.modules["helpers." + name] = module"""

ENDLESS_LOOP_BODIES = [
    "while True: pass",
    "while True:\n        try:\n            while True: km += 1\n        except: pass",
    "while True:\n        try: km += 1\n        except: pass",
]
SOLVER_CALL = "np.polyfit([0, 1], [3, 5], 1) @ [km, 1]"  # the right fare, from a forbidden call


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    return get_or_build_site(tmp_path_factory.mktemp("site"))


@pytest.fixture
def server(site_directory):
    with serve_directory(site_directory) as server:
        yield server


@pytest.fixture
def page(server, tmp_path):
    """Yield a browser page, and then assert that it requested nothing from another origin."""
    requested_urls = []
    with open_browser_page(tmp_path / "profile") as page:
        page.context.on("request", lambda request: requested_urls.append(request.url))
        yield page
    http_urls = [url for url in requested_urls if url.startswith("http")]
    assert [url for url in http_urls if not url.startswith(server.origin)] == []


@pytest.fixture
def notebook(server, page):
    """Return the locator of lab 00, which the site's URL opens."""
    page.goto(server.url)
    return wait_for_notebook(page, LAB_00)


def deploy_new_build(server, build_directory):
    """Serve a copy of the site in which labs 00 and 01 have a new cell and a later timestamp."""
    shutil.copytree(server.directory, build_directory)
    for lab_name in LAB_NAMES[:2]:
        starter = insert_code_cell(NEW_BUILD_COMMENT, load_starter(lab_name), before=None)
        write_files(build_directory / "files", {lab_name: starter})
    listing_path = build_directory / "api/contents/all.json"
    listing_path.write_text(re.sub(r'(_modified": ")\d{4}', r"\g<1>2999", listing_path.read_text()))
    server.directory = build_directory


def check_taxi_fare(page, notebook, body):
    """Define `taxi_fare` with `body` in a new cell, check it, and return the output's locator."""
    source = f"import numpy as np\ndef taxi_fare(km):\n    {body}\nlab.check('taxi_fare')"
    return run_new_cell(page, notebook, source)


def format_cell_outputs(cell, include_figures):
    """Return the output text of `cell`, with "[figure]" for each figure if `include_figures`."""
    parts = []
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if "image/png" not in data:
            parts += output.get("text") or output.get("traceback") or data["text/plain"]
        elif include_figures:
            parts.append("[figure]")
    text = "".join(parts)
    return text if include_figures else re.sub(r"\[sliders\].*|<Mock.*", "", text)


def assert_outputs_match_solution(lab_name, cells, include_figures):
    """Assert that `cells` have the outputs that are saved in the solution of `lab_name`."""
    skipped_exercise_names = []
    if not include_figures:
        skipped_exercise_names = [
            exercise.name for exercise in get_exercises(lab_name) if exercise.draws
        ]
    for cell, solution_cell in zip(cells, load_solution(lab_name)["cells"], strict=True):
        if any(name in json.dumps(solution_cell) for name in skipped_exercise_names):
            continue
        expected = format_cell_outputs(solution_cell, include_figures)
        assert format_cell_outputs(cell, include_figures) == expected, solution_cell["source"]


def test_site_contains_the_starters_and_no_solution_or_grader(site_directory):
    notebooks = {path.name: path.read_bytes() for path in (site_directory / "files").iterdir()}
    assert notebooks == {f"{name}.ipynb": get_starter_path(name).read_bytes() for name in LAB_NAMES}

    contents = [path.read_bytes() for path in site_directory.rglob("*") if path.is_file()]
    with zipfile.ZipFile(next(site_directory.glob("static/pyodide/helpers-*.zip"))) as archive:
        assert {name.split("/")[0] for name in archive.namelist()} == {"helpers", "labcheck"}
        contents += map(archive.read, archive.namelist())
    for private_text in (b"BEGIN SOLUTION", b"landlock", b"One mark", os.fsencode(REPOSITORY_ROOT)):
        assert not any(private_text in content for content in contents), private_text


def test_autosaved_work_survives_a_new_build_and_is_graded(server, page, notebook, tmp_path):
    assert_listed_notebooks(page, LAB_NAMES)
    run_all_cells(page, notebook)

    submit_answer(page, notebook, "taxi_fare", "return 2 * km")
    expect(notebook).to_contain_text("left out the starting fee")
    notebook.get_by_text("Hint 1 of 2").click()
    expect(notebook.get_by_text("Hint 2 of 2")).to_be_visible()
    submit_answer(page, notebook, "taxi_fare", "while km >= 0: km = km + 1")
    expect(notebook).to_contain_text(re.compile(r"not right yet\..*loop"))
    submit_answer(page, notebook, "taxi_fare", "return 3 + km + km")
    expect(notebook).to_contain_text("✓ taxi_fare: right.")
    wait_until_saved(page)  # by autosave

    deploy_new_build(server, tmp_path / "new-build")
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto(server.url)
    notebook = wait_for_notebook(page, LAB_00)
    expect(notebook).to_contain_text("return 3 + km + km")
    expect(notebook).not_to_contain_text(NEW_BUILD_COMMENT)

    download_notebook(page, tmp_path / "Ana.ipynb")
    assert grade_paths([tmp_path / "Ana.ipynb"], tmp_path / "grades")["Ana"]["score"] == "1"
    expect(open_notebook(page, LAB_NAMES[1])).to_contain_text(NEW_BUILD_COMMENT)


def test_check_interrupts_endless_loops_in_pyodide(page, notebook):
    run_all_cells(page, notebook)
    for body in ENDLESS_LOOP_BODIES:
        feedback = check_taxi_fare(page, notebook, body)
        expect(feedback).to_contain_text(re.compile(r"not right yet\..*the check stopped it"))
    expect(check_taxi_fare(page, notebook, "return 3 + 2 * km")).to_contain_text("✓ taxi_fare")


def test_check_detects_a_solver_call_in_pyodide(page, notebook):
    run_all_cells(page, notebook)
    feedback = check_taxi_fare(page, notebook, f"return {SOLVER_CALL}")
    expect(feedback).to_contain_text(re.compile(r"not right yet\..*solver"))


def test_uploaded_notebook_overwrites_the_starter(page, notebook, tmp_path):
    wait_until_saved(page)
    run_menu_command(page, "File", "application:close")
    write_files(tmp_path, {LAB_00: create_submission(LAB_00, student_name="Ana Li")})
    upload_file(page, tmp_path / f"{LAB_00}.ipynb")
    page.get_by_role("button", name="Overwrite").click()
    expect(page.locator(".jp-Dialog")).to_have_count(0)
    expect(open_notebook(page, LAB_00)).to_contain_text("Ana Li")


def test_kernel_restart_stops_an_endless_cell_and_preserves_its_source(page, notebook):
    output = run_new_cell(page, notebook, "print('looping')\nwhile True: pass")
    expect(output).to_have_text("looping")
    run_menu_command(page, "Kernel", "kernelmenu:restart")
    page.get_by_role("button", name="Confirm Kernel Restart").click()
    wait_for_notebook(page, LAB_00)
    expect(run_new_cell(page, notebook, "print(6 * 7)")).to_have_text("42")
    expect(notebook).to_contain_text("while True: pass")


def test_read_xy_reads_uploaded_csv_and_excel_files(page, notebook, tmp_path):
    csv_text = "Größe;y\r\n1,5;2\r\n2,5;4\r\n4;9\r\n"
    encodings = {"excel.csv": "cp1252", "bom.csv": "utf-8-sig", "unicode.txt": "utf-16"}
    csv_files = {name: csv_text.encode(encoding) for name, encoding in encodings.items()}
    data_directory = write_files(tmp_path / "data", csv_files)
    workbook = openpyxl.Workbook()
    for row in [("Größe", "y"), (1.5, 2), (2.5, 4), (4, 9)]:
        workbook.active.append(row)
    workbook.save(data_directory / "workbook.xlsx")

    for path in data_directory.iterdir():
        upload_file(page, path)
        statement = f"print(*read_xy({path.name!r}, x='Größe', y='y'))"
        output = run_new_cell(page, notebook, f"from helpers.data import read_xy\n{statement}")
        expect(output).to_contain_text("[1.5 2.5 4. ] [2. 4. 9.]")


@pytest.mark.parametrize("lab_name", LAB_NAMES)
def test_solved_lab_has_the_same_outputs_as_in_cpython(server, page, lab_name, tmp_path):
    include_figures = has_matplotlib(server.directory)
    submission = create_submission(lab_name)
    if not include_figures:
        insert_code_cell(MOCK_FIGURES_SOURCE, submission, before="**Name:")
    file_stem = f"{lab_name}_solved"
    write_files(tmp_path, {file_stem: submission})

    page.goto(server.url + "lab/index.html")
    upload_file(page, tmp_path / f"{file_stem}.ipynb")
    notebook = open_notebook(page, file_stem)
    run_all_cells(page, notebook)
    downloaded = download_notebook(page, tmp_path / "Ana.ipynb")
    if not include_figures:
        del downloaded["cells"][1]  # MOCK_FIGURES_SOURCE
        write_files(tmp_path, {"Ana": downloaded})

    assert_outputs_match_solution(lab_name, downloaded["cells"], include_figures)
    if include_figures and "sliders." in json.dumps(submission):
        assert_slider_redraws_figure(notebook)
        expect(notebook.get_by_text(STATIC_IMAGE_NOTE).first).to_be_hidden()
    output = grade_paths([tmp_path / "Ana.ipynb"], tmp_path / "grades")
    assert output.get_failed_exercises("Ana") == {}
    if not include_figures:
        pytest.skip("the text outputs match, but figures and sliders need matplotlib")
