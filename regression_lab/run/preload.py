"""The fork server imports this module once, so every worker inherits its imports and caches.

The fork server shares the command's stdout, so this module must not print. Each percentage is
the measured saving in the CPU time of grading one notebook.
"""

from contextlib import suppress
from importlib import import_module

from helpers.checks.lab import NOTEBOOK_SEED
from helpers.checks.labs import LAB_NAMES, get_exercises
from labcheck import compute_expected_results, generate_cases
from regression_lab.run import sandbox
from regression_lab.run.errors import SandboxUnavailableError
from regression_lab.run.figure_cache.axes_pool import fill_axes_pool
from regression_lab.run.shell import get_shell

WORKER_MODULE_NAME = "regression_lab.run.worker"
# The modules that each worker needs at startup. Preloading saves 9% for lab 01 and 20% for lab 03.
STARTUP_MODULE_NAMES = (
    "regression_lab.run.process",  # defines the worker's entry point
    "regression_lab.cli",  # multiprocessing imports the main script in each worker
    "IPython.core.logger",
    "bdb",
    "multiprocessing.popen_forkserver",
    "numpy.random",
    "pkgutil",
    "runpy",
)


def _cache_expected_results() -> None:
    """Cache the cases and results that a notebook's `Lab.ready` calls use.

    The cache saves 7% of the CPU time for lab 01, and 17% for lab 03.
    """
    for lab_name in LAB_NAMES:
        for exercise in get_exercises(lab_name):
            if exercise.draws:
                generate_cases(exercise, NOTEBOOK_SEED)
            else:
                compute_expected_results(exercise, NOTEBOOK_SEED)


def _cache_sandbox_rules() -> None:
    """Import the sandbox's libraries, and cache the seccomp filter and the readable directories.

    The cache saves 7% of the CPU time for lab 01, and 12% for lab 03.
    """
    with suppress(SandboxUnavailableError):  # `verify_worker_startup` reports the error
        sandbox.verify_sandbox_support()
    sandbox.get_readable_directories()


for module_name in (WORKER_MODULE_NAME, *STARTUP_MODULE_NAMES):
    import_module(module_name)
get_shell()
fill_axes_pool()  # must follow `get_shell`, which changes rcParams
_cache_expected_results()
_cache_sandbox_rules()
