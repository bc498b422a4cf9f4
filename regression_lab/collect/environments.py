"""Recognise the files of installed software: virtual and conda environments, and node_modules."""

from collections.abc import Collection
from pathlib import PurePosixPath

_PACKAGE_DIRECTORY_NAMES = frozenset({"site-packages", "dist-packages", "node_modules"})
_MARKER_NAMES = frozenset({"pyvenv.cfg", "conda-meta"})  # only an environment's root contains one
# After `python -m venv .`, the root also contains the student's files, so only these case-folded
# names and suffixes in the root belong to the environment.
_ENVIRONMENT_ENTRY_NAMES = _MARKER_NAMES | {
    *(".gitignore", ".lock", "bin", "cachedir.tag", "compiler_compat", "condabin", "dlls", "doc"),
    *("envs", "etc", "fonts", "include", "lib", "lib64", "libexec", "library", "libs", "man"),
    *("pkgs", "sbin", "scripts", "share", "shell", "ssl", "tools", "var", "license_python.txt"),
}
_INSTALLED_SUFFIXES = (".dll", ".exe", ".pdb", "-linux-gnu")
_EXECUTABLE_DIRECTORY_NAMES = frozenset({"bin", "scripts"})


def find_environment_files(paths: Collection[PurePosixPath]) -> dict[PurePosixPath, PurePosixPath]:
    """Return the outermost environment directory of each of `paths` that is installed software."""
    roots = {
        path.parts[:index]
        for path in paths
        for index, name in enumerate(path.parts)
        if name in _MARKER_NAMES
    }
    directories_by_path = {}
    for path in paths:
        if (directory := _find_environment_directory(path, roots)) is not None:
            directories_by_path[path] = directory
    return directories_by_path


def _find_environment_directory(
    path: PurePosixPath, roots: Collection[tuple[str, ...]]
) -> PurePosixPath | None:
    """Return the environment that contains `path`. `roots` has the parts of each root's path."""
    parts = path.parts
    for index, name in enumerate(parts):
        if name in _PACKAGE_DIRECTORY_NAMES:
            return PurePosixPath(*parts[: index + 1])
        if _is_installed_name(name) and parts[:index] in roots:
            return None if _is_saved_beside_executables(path) else PurePosixPath(*parts[:index])
    return None


def _is_installed_name(name: str) -> bool:
    return name.casefold() in _ENVIRONMENT_ENTRY_NAMES or name.casefold().endswith(
        _INSTALLED_SUFFIXES
    )


def _is_saved_beside_executables(path: PurePosixPath) -> bool:
    """Return whether `path` is a notebook of a student who started Jupyter in bin/ or Scripts/."""
    directory_names = {name.casefold() for name in path.parent.parts}
    return (
        path.suffix == ".ipynb"
        and not directory_names.isdisjoint(_EXECUTABLE_DIRECTORY_NAMES)
        and directory_names.isdisjoint(_PACKAGE_DIRECTORY_NAMES)
    )
