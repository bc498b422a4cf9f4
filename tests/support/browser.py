"""Drive JupyterLab or JupyterLite in Chromium with Playwright."""

import json
import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

TIMEOUT_MILLISECONDS = 90_000

expect.set_options(timeout=TIMEOUT_MILLISECONDS)


@contextmanager
def open_browser_page(profile_directory):
    """Yield a page of a browser whose cache and storage persist in `profile_directory`."""
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile_directory,
            executable_path=shutil.which("chromium"),
            viewport={"width": 1200, "height": 900},
        )
        context.set_default_timeout(TIMEOUT_MILLISECONDS)
        yield context.pages[0]
        context.close()


def wait_for_notebook(page, lab_name):
    """Return the locator of the open notebook of `lab_name`, once its kernel is idle."""
    heading = page.locator("h1", has_text=f"Lab {lab_name[:2]}")
    notebook = page.locator(".jp-NotebookPanel", has=heading)
    # Run All has no effect until the notebook has a kernel.
    expect(notebook.locator(".jp-Toolbar-kernelName")).to_contain_text("Python")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
    return notebook


def open_notebook(page, lab_name):
    """Open `lab_name` from the file browser, and return the notebook's locator."""
    page.locator(".jp-DirListing-item", has_text=lab_name).dblclick()
    return wait_for_notebook(page, lab_name)


def assert_listed_notebooks(page, lab_names):
    """Assert that the file browser lists exactly the notebooks of `lab_names`."""
    file_names = [f"{lab_name}.ipynb" for lab_name in lab_names]
    expect(page.locator(".jp-DirListing-itemText")).to_have_text(file_names)


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def run_menu_command(page, menu_name, command_id):
    page.get_by_role("menuitem", name=menu_name, exact=True).click()
    page.locator(f'.lm-Menu [data-command="{command_id}"]').click()


def run_all_cells(page, notebook):
    """Run every cell of `notebook`, and wait for the progress summary in its last cell."""
    run_menu_command(page, "Run", "runmenu:run-all")
    last_output = notebook.locator(".jp-OutputArea-output").last
    expect(last_output).to_contain_text(re.compile(r"of \d right"))


def submit_answer(page, notebook, function_name, last_line):
    """Replace the last line of `function_name` with `last_line`, and run it and its check."""
    notebook.locator(".cm-content", has_text=f"def {function_name}(").click()
    press_keys(page, "Control+End", "Shift+Home")
    page.keyboard.insert_text(last_line)
    page.keyboard.press("Shift+Enter")
    notebook.locator(".cm-content", has_text=f'lab.check("{function_name}")').click()
    page.keyboard.press("Shift+Enter")


def run_new_cell(page, notebook, source):
    """Run `source` in a new cell below the first code cell, and return its output's locator."""
    notebook.locator(".cm-content", has_text="Lab(").first.click()
    press_keys(page, "Escape", "b", "Enter")
    page.keyboard.insert_text(source)
    page.keyboard.press("Control+Enter")
    return notebook.locator(".jp-mod-active .jp-OutputArea")


def assert_slider_redraws_figure(notebook):
    """Move the first slider of `notebook` by one step, and assert that its figure changes."""
    figure = notebook.locator("img.widget-image").first
    initial_screenshot = figure.screenshot()
    initial_url = figure.get_attribute("src")
    notebook.locator(".noUi-handle").first.press("ArrowRight")
    expect(figure).not_to_have_attribute("src", initial_url)
    assert figure.screenshot() != initial_screenshot


def upload_file(page, path):
    with page.expect_file_chooser() as chooser_event:
        page.get_by_role("button", name="Upload Files").click()
    chooser_event.value.set_files(path)
    expect(page.locator(".jp-DirListing-item", has_text=path.name)).to_be_attached()


def wait_until_saved(page):
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)


def download_notebook(page, path):
    """Download the active notebook to `path`, and return its decoded JSON."""
    wait_until_saved(page)
    with page.expect_download() as download_event:
        run_menu_command(page, "File", "docmanager:download")
    download_event.value.save_as(path)
    return json.loads(path.read_bytes())
