"""Run the benchmark sections that the command line names."""

import argparse
import os
import platform
from importlib import import_module

DEFAULT_SECTIONS = "formulas tables notebooks feedback grading gradebook commands site".split()
OPTIONAL_SECTIONS = ["nbgrader"]


def main():
    parser = argparse.ArgumentParser(prog="benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", choices=DEFAULT_SECTIONS + OPTIONAL_SECTIONS)
    parser.add_argument(
        "--quick", action="store_true", help="use tiny sizes; the measurements are not meaningful"
    )
    arguments = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores")
    for section in arguments.sections or DEFAULT_SECTIONS:
        import_module(f"benchmarks.{section}").run_benchmark(arguments.quick)


if __name__ == "__main__":
    main()
