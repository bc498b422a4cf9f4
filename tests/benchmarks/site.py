"""The download size and latency of the static website, served from localhost to Chromium."""

import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from benchmarks.reporting import format_duration, format_megabytes, print_row, print_table_header
from support.browser import open_browser_page, run_new_cell, wait_for_notebook
from support.site import get_or_build_site, has_matplotlib
from support.static_server import serve_directory

CHECK_SOURCE = "from helpers.checks import Lab\nLab('00_start_here').check('taxi_fare')"
FIGURE_SOURCE = "from helpers import plots\nplots.scatter([1, 2], [3, 4], ('x', 'y'), '')"


@dataclass(frozen=True)
class VisitMeasurement:
    downloaded_bytes: int
    check_seconds: float  # the time from opening the URL to the output of the first check
    figure_seconds: float  # the time from the output of the first check to the first figure


def measure_visit(server, profile_directory, include_figure):
    with open_browser_page(profile_directory) as page:
        initial_bytes, start_time = server.bytes_sent, time.perf_counter()
        page.goto(server.url)
        notebook = wait_for_notebook(page, "00")
        expect(run_new_cell(page, notebook, CHECK_SOURCE)).to_contain_text("not attempted")
        check_end_time = time.perf_counter()
        if include_figure:
            expect(run_new_cell(page, notebook, FIGURE_SOURCE).locator("img")).to_be_attached()
        return VisitMeasurement(
            downloaded_bytes=server.bytes_sent - initial_bytes,
            check_seconds=check_end_time - start_time,
            figure_seconds=time.perf_counter() - check_end_time,
        )


def print_median_row(label, visits, include_figure):
    figure_seconds = statistics.median(visit.figure_seconds for visit in visits)
    print_row(
        label,
        format_megabytes(statistics.median(visit.downloaded_bytes for visit in visits)),
        format_duration(statistics.median(visit.check_seconds for visit in visits)),
        format_duration(figure_seconds) if include_figure else "",
    )


def run_benchmark(quick):
    first_visits, cached_visits = [], []
    with TemporaryDirectory() as directory:
        site_directory = get_or_build_site(Path(directory))
        include_figure = has_matplotlib(site_directory)
        with serve_directory(site_directory) as server:
            for round_index in range(1 if quick else 3):
                profile_directory = Path(directory, f"profile-{round_index}")
                first_visits.append(measure_visit(server, profile_directory, include_figure))
                cached_visits.append(measure_visit(server, profile_directory, include_figure))

    title = "The website on localhost"
    if not include_figure:
        title += ", without matplotlib"
    print_table_header(title, "visit", "downloaded", "URL to first check", "then to first figure")
    print_median_row("first", first_visits, include_figure)
    print_median_row("cached", cached_visits, include_figure)
