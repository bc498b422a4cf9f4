"""Build the static website: JupyterLite, the starter notebooks, `helpers` and `labcheck`."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from string import Template
from typing import Any

from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL, PYODIDE_KERNEL_PLUGIN_ID

from regression_lab.course import pyodide
from regression_lab.course.checkout import (
    NOTEBOOK_PACKAGE_PATTERNS,
    TEMPLATE_DIRECTORY,
    copy_checkout_files,
)
from regression_lab.course.launcher import SETTINGS_DIRECTORY
from regression_lab.course.starters import copy_missing_starters, list_lab_names

_EXTENSION_DIRECTORY = Path(sys.prefix, "share/jupyter/labextensions")
_KERNEL_EXTENSION_PATH = _EXTENSION_DIRECTORY / "@jupyterlite/pyodide-kernel-extension"
_WIDGET_EXTENSION_PATH = _EXTENSION_DIRECTORY / "@jupyter-widgets/jupyterlab-manager"
_AUTOSAVE_INTERVAL_SECONDS = 5
_ARCHIVE_DIGEST_LENGTH = 12
# The number of trailing characters of each stream that the error of a failed build quotes.
_MAX_STDOUT_LENGTH = 1000
_MAX_STDERR_LENGTH = 2000


def build_site(output_directory: Path, pyodide_distribution: str | None) -> None:
    """Write the site to `output_directory`, which a failed build leaves untouched.

    `pyodide_distribution` is a URL or a directory. It defaults to Pyodide's CDN.
    """
    with tempfile.TemporaryDirectory() as temporary_directory_name:
        temporary_directory = Path(temporary_directory_name)
        source_directory = temporary_directory / "source"
        build_directory = temporary_directory / "build"

        copy_missing_starters(source_directory / "files")
        package_names = pyodide.assemble_runtime(
            pyodide_distribution or PYODIDE_CDN_URL,
            [_archive_notebook_packages(temporary_directory), *_list_kernel_wheels()],
            source_directory / "static/pyodide",
        )
        configuration = _build_configuration(package_names)
        (source_directory / "jupyter-lite.json").write_text(json.dumps(configuration))
        _run_jupyterlite(source_directory, build_directory)

        index_template = Template((TEMPLATE_DIRECTORY / "index.html").read_text(encoding="utf-8"))
        index_page = index_template.substitute(lab=list_lab_names()[0])
        (build_directory / "index.html").write_text(index_page, encoding="utf-8")
        # Without .nojekyll, GitHub Pages omits the files whose names start with an underscore.
        (build_directory / ".nojekyll").touch()
        shutil.copytree(build_directory, output_directory, dirs_exist_ok=True)


def _archive_notebook_packages(temporary_directory: Path) -> Path:
    """Zip `helpers` and `labcheck` into `temporary_directory`, and return the archive's path.

    The file name contains the archive's digest, so that a browser cannot reuse a stale copy.
    """
    package_directory = temporary_directory / "packages"
    copy_checkout_files(NOTEBOOK_PACKAGE_PATTERNS, package_directory)
    base_name = str(temporary_directory / "helpers")
    archive_path = Path(shutil.make_archive(base_name, "zip", package_directory))
    digest = pyodide.hash_file(archive_path)[:_ARCHIVE_DIGEST_LENGTH]
    return archive_path.rename(archive_path.with_stem(f"helpers-{digest}"))


def _list_kernel_wheels() -> list[Path]:
    """Return the kernel's bundled wheels, except the one for the classic Notebook interface."""
    wheel_paths = _KERNEL_EXTENSION_PATH.glob("static/pypi/*.whl")
    return [path for path in wheel_paths if "widgetsnbextension" not in path.name]


def _build_configuration(package_names: list[str]) -> dict[str, Any]:
    """Return the content of jupyter-lite.json for a kernel that preloads `package_names`."""
    return {
        "jupyter-lite-schema-version": 0,
        "jupyter-config-data": {
            "appName": "Regression Lab",
            "litePluginSettings": {
                PYODIDE_KERNEL_PLUGIN_ID: {
                    "disablePyPIFallback": True,
                    "loadPyodideOptions": {"packages": package_names},
                }
            },
            "settingsOverrides": {
                "@jupyterlab/docmanager-extension:plugin": {
                    "autosaveInterval": _AUTOSAVE_INTERVAL_SECONDS
                },
                **json.loads((SETTINGS_DIRECTORY / "overrides.json").read_bytes()),
            },
        },
    }


def _run_jupyterlite(source_directory: Path, build_directory: Path) -> None:
    options = [
        "--apps=lab",
        "--no-sourcemaps",
        "--no-unused-shared-packages",
        f"--output-dir={build_directory}",
        "--ignore-sys-prefix",  # excludes all extensions that `federated_extensions` omits
        f"--LiteBuildConfig.federated_extensions={_KERNEL_EXTENSION_PATH}",
        f"--LiteBuildConfig.federated_extensions={_WIDGET_EXTENSION_PATH}",
    ]
    command = [sys.executable, "-m", "jupyterlite_core", "build", *options]
    process = subprocess.run(command, cwd=source_directory, capture_output=True, text=True)
    if process.returncode != 0:
        output = process.stdout[-_MAX_STDOUT_LENGTH:] + process.stderr[-_MAX_STDERR_LENGTH:]
        raise OSError(f"the JupyterLite build failed:\n{output}")
