"""Paths in the repository and in the environment that runs the tests."""

import sys
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]
CLI_PATH = Path(sys.executable).with_name("regression-lab")
