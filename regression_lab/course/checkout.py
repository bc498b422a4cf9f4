"""The source checkout, from which the handout, the site and the Gradescope zips are built."""

import shutil
from collections.abc import Iterable
from pathlib import Path

CHECKOUT_DIRECTORY = Path(__file__).parents[2]
TEMPLATE_DIRECTORY = Path(__file__).with_name("files")

# The packages that a lab notebook imports. Every bundle includes both packages.
NOTEBOOK_PACKAGE_PATTERNS = ("helpers/**/*", "labcheck/**/*")


def copy_checkout_files(patterns: Iterable[str], output_directory: Path) -> None:
    """Copy the checkout's files that match the glob `patterns` to `output_directory`.

    `__pycache__` directories, and hidden files below the top level, are excluded.
    """
    for pattern in patterns:
        for path in CHECKOUT_DIRECTORY.glob(pattern):
            relative_path = path.relative_to(CHECKOUT_DIRECTORY)
            if path.is_file() and not _is_ignored_path(relative_path):
                destination_path = output_directory / relative_path
                destination_path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, destination_path)


def _is_ignored_path(relative_path: Path) -> bool:
    # The first path component is exempt, so that a pattern can name the top-level .gitignore.
    return any(part.startswith((".", "__pycache__")) for part in relative_path.parts[1:])
