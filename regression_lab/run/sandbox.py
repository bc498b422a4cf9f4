"""Irreversibly restrict a worker to its working directory and read-only libraries.

On Linux, Landlock restricts file access and seccomp filters the system calls. On macOS, Seatbelt
restricts file and network access.
"""

import os
import shlex
import site
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from regression_lab import limits
from regression_lab.run.errors import SandboxUnavailableError
from regression_lab.run.file_operations import install_file_emulation
from regression_lab.run.seccomp import build_seccomp_filter

# A notebook imports these packages. In a checkout, the packages are outside site-packages.
NOTEBOOK_PACKAGES = ("helpers", "labcheck")
SYSTEM_DIRECTORIES = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/System",
)

# Virtual memory is much larger than resident memory, which the watchdog limits.
MAX_ADDRESS_SPACE_BYTES = 4 * limits.MAX_MEMORY_BYTES
MAX_OPEN_FILES = 1024  # bounds the deleted files that a worker can keep open

# The newest Python for which nono-py has a wheel. pyproject.toml has the same upper bound.
MACOS_SANDBOX_PYTHON = (3, 14)
MACOS_PYTHON_INSTRUCTIONS = """\
on macOS the sandbox needs nono-py, which has no build for Python {current}.
To get the sandbox, install regression-lab with Python {supported}. In its checkout, run:
    brew install python@{supported}
    make install PYTHON=python{supported}
    . .venv/bin/activate"""


def verify_sandbox_support() -> None:
    """Raise `SandboxUnavailableError` unless this system can apply the sandbox."""
    if sys.platform == "linux":
        _verify_linux_support()
    elif sys.platform == "darwin":
        _verify_macos_support()
    else:
        raise SandboxUnavailableError(f"the sandbox requires Linux or macOS, not {sys.platform}")


def verify_library_access() -> None:
    """Raise `PermissionError` unless this process can read the libraries that a notebook needs.

    Some file systems, such as WSL2's /mnt/c, deny all access under Landlock, whatever its rules.
    """
    for module_name in ("os", "numpy", *NOTEBOOK_PACKAGES):
        path = Path(str(sys.modules[module_name].__file__))
        try:
            path.read_bytes()
        except OSError:
            message = f"submitted code could not read the libraries in {path.parent}"
            raise PermissionError(message) from None


@cache
def get_readable_directories() -> frozenset[Path]:
    """Return the library directories. A checkout's notebooks and tests are excluded."""
    directories = [
        *site.getsitepackages(),
        site.getusersitepackages(),
        sysconfig.get_path("stdlib"),
        os.path.join(sys.base_prefix, "lib"),
        *SYSTEM_DIRECTORIES,
    ]
    for package_name in NOTEBOOK_PACKAGES:
        spec = find_spec(package_name)
        assert spec and spec.submodule_search_locations
        directories += spec.submodule_search_locations
    return frozenset(Path(path).resolve() for path in directories if os.path.isdir(path))


def apply_sandbox(working_directory: str) -> None:
    """Restrict this process to writing in `working_directory` and reading the libraries."""
    if sys.platform == "linux":
        _apply_linux_sandbox(working_directory)
    else:
        _apply_macos_sandbox(working_directory)


def set_resource_limits(cpu_seconds: float) -> None:
    """Set `cpu_seconds` and the other kernel limits, which apply even without the watchdog."""
    if sys.platform == "win32":
        return
    import resource

    limit_by_resource = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: round(cpu_seconds),
        resource.RLIMIT_FSIZE: limits.MAX_TEMPORARY_FILE_BYTES,
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
    }
    if sys.platform == "linux":
        limit_by_resource[resource.RLIMIT_AS] = MAX_ADDRESS_SPACE_BYTES
    for resource_id, limit in limit_by_resource.items():
        _, hard_limit = resource.getrlimit(resource_id)
        if hard_limit == resource.RLIM_INFINITY or hard_limit > limit:
            resource.setrlimit(resource_id, (limit, limit))


def _verify_linux_support() -> None:
    try:
        import py_landlock

        build_seccomp_filter()
        abi_version = py_landlock.get_abi_version()
    except Exception as error:  # the libraries share no base class for an unsupported system
        raise SandboxUnavailableError(f"{type(error).__name__}: {error}") from error
    if not abi_version:
        raise SandboxUnavailableError("the kernel does not support Landlock")


def _verify_macos_support() -> None:
    try:
        import nono_py
    except ImportError as error:
        raise SandboxUnavailableError(_format_nono_instructions(error)) from error
    if not nono_py.is_supported():
        raise SandboxUnavailableError("this version of macOS does not support Seatbelt")


def _format_nono_instructions(error: ImportError) -> str:
    """Return the commands that install nono-py, whose import raised `error`."""
    if sys.version_info[:2] > MACOS_SANDBOX_PYTHON:
        return MACOS_PYTHON_INSTRUCTIONS.format(
            current="{}.{}".format(*sys.version_info[:2]),
            supported="{}.{}".format(*MACOS_SANDBOX_PYTHON),
        )
    return (
        f"on macOS the sandbox needs nono-py, which could not be imported ({error}).\n"
        f"To get the sandbox, run:\n    {shlex.quote(sys.executable)} -m pip install nono-py"
    )


def _apply_linux_sandbox(working_directory: str) -> None:
    from py_landlock import AccessFs, Landlock

    seccomp_filter = build_seccomp_filter()
    ruleset = Landlock(strict=False)
    ruleset.allow_read(*get_readable_directories())
    ruleset.allow_read_write(working_directory)
    ruleset.add_path_rule(working_directory, access=AccessFs.REFER)  # moves between directories
    ruleset.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    ruleset.apply()
    seccomp_filter.load()
    install_file_emulation(working_directory)


def _apply_macos_sandbox(working_directory: str) -> None:
    from nono_py import AccessMode, CapabilitySet, apply

    capabilities = CapabilitySet()
    for directory in get_readable_directories():
        capabilities.allow_path(str(directory), AccessMode.READ)
    capabilities.allow_path(working_directory, AccessMode.READ_WRITE)
    capabilities.allow_file(os.devnull, AccessMode.READ_WRITE)
    capabilities.block_network()
    apply(capabilities)
