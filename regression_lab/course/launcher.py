"""Launch JupyterLab on a student's copies of the labs."""

import os
from pathlib import Path

from regression_lab.course.starters import list_lab_names

# These settings disable the news notification, and the preview of an uploaded file, which shows
# an error for a CSV file in Excel's encoding.
SETTINGS_DIRECTORY = Path(__file__).with_name("settings")


def launch_jupyterlab(directory: Path) -> None:
    """Serve only `directory`, overriding any root directory in the user's Jupyter settings."""
    # The import is deferred because it is slow, and `start --no-launch` does not need it.
    from jupyterlab.labapp import LabApp

    os.chdir(directory)
    arguments = [
        f"--ServerApp.root_dir={os.getcwd()}",
        f"--LabApp.default_url=/lab/tree/{list_lab_names()[0]}.ipynb",
        f"--LabApp.app_settings_dir={SETTINGS_DIRECTORY}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        arguments.append("--allow-root")
    LabApp.launch_instance(arguments)
