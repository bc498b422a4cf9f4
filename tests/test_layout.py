"""The import rules of the three packages, and the Python version that each requires."""

import ast
import re
import sys
import tomllib
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import packages_distributions
from importlib.util import resolve_name

import pytest

from support.commands import get_command_output
from support.paths import REPOSITORY_ROOT

ALLOWED_PACKAGE_IMPORTS = {
    "regression_lab": {"helpers", "labcheck"},
    "helpers": {"labcheck"},
    "labcheck": set(),
}
TEST_PACKAGES = {"support", "benchmarks"}
FIRST_PARTY_PACKAGES = ALLOWED_PACKAGE_IMPORTS.keys() | TEST_PACKAGES
# Packages that LibreOffice installs for the system Python, which runs
# deployment/libreoffice_client.py.
LIBREOFFICE_PACKAGES = {"uno", "com"}
COLAB_PYTHON_VERSION = (3, 13)


def list_source_paths(directory_name):
    paths = sorted((REPOSITORY_ROOT / directory_name).rglob("*.py"))
    assert paths, f"directory_name={directory_name!r} contains no Python file"
    return paths


def get_module_name(path):
    parts = path.relative_to(REPOSITORY_ROOT).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def truncate_module_name(module_name, depth=1):
    """Return the first `depth` components of `module_name`, or all if `depth` is None."""
    return ".".join(module_name.split(".")[:depth])


MODULE_PATHS = {
    get_module_name(path): path
    for package in ALLOWED_PACKAGE_IMPORTS
    for path in list_source_paths(package)
}


@cache
def find_imported_modules(path):
    """Return the absolute name of each module that `path` imports, also inside a function."""
    package_name = ".".join(path.parent.relative_to(REPOSITORY_ROOT).parts)
    module_names = set()
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            module_names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent_module = resolve_name("." * node.level + (node.module or ""), package_name)
            for alias in node.names:
                submodule = f"{parent_module}.{alias.name}"
                module_names.add(submodule if submodule in MODULE_PATHS else parent_module)
    return module_names


def find_imports(directory_name, is_selected):
    """Return {module in `directory_name`: its imported modules that satisfy `is_selected`}."""
    imports = {}
    for path in list_source_paths(directory_name):
        if module_names := sorted(filter(is_selected, find_imported_modules(path))):
            imports[get_module_name(path)] = module_names
    return imports


def build_import_graph(depth):
    """Return the first-party import graph, with module names truncated to `depth` components."""
    graph = {}
    for module_name, path in MODULE_PATHS.items():
        importing_module = truncate_module_name(module_name, depth)
        first_party_modules = find_imported_modules(path) & MODULE_PATHS.keys()
        imported_modules = {truncate_module_name(name, depth) for name in first_party_modules}
        graph.setdefault(importing_module, set()).update(imported_modules - {importing_module})
    return graph


def normalise_distribution_name(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def read_declared_distributions(extras):
    """Return the names of the dependencies in pyproject.toml, including those of `extras`."""
    pyproject = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    requirements = pyproject["project"]["dependencies"]
    for extra in extras:
        requirements += pyproject["project"]["optional-dependencies"][extra]
    return {
        normalise_distribution_name(re.match(r"[\w.-]+", requirement)[0])
        for requirement in requirements
    }


def list_loaded_modules(module_name):
    """Return the keys of `sys.modules` after a new interpreter imports `module_name`."""
    script = f"import sys, {module_name}; print(*sys.modules)"
    return set(get_command_output(sys.executable, "-c", script).split())


@pytest.fixture(scope="module")
def distributions_by_package():
    return packages_distributions()


@pytest.mark.parametrize("package", ALLOWED_PACKAGE_IMPORTS)
def test_package_imports_only_lower_layers(package):
    forbidden_packages = FIRST_PARTY_PACKAGES - ALLOWED_PACKAGE_IMPORTS[package] - {package}
    assert not find_imports(package, lambda name: truncate_module_name(name) in forbidden_packages)


def test_import_graph_has_every_allowed_edge():
    """The import tests would pass vacuously if `find_imported_modules` found no imports."""
    assert build_import_graph(depth=1) == ALLOWED_PACKAGE_IMPORTS


@pytest.mark.parametrize("package", ["helpers", "regression_lab"])
def test_package_imports_no_labcheck_submodule(package):
    assert not find_imports(package, lambda name: name.startswith("labcheck."))


@pytest.mark.parametrize("depth", [1, 2, None], ids=["packages", "subpackages", "modules"])
def test_import_graph_is_acyclic(depth):
    try:
        TopologicalSorter(build_import_graph(depth)).prepare()
    except CycleError as error:
        pytest.fail("import cycle: " + " -> ".join(reversed(error.args[1])))


@pytest.mark.parametrize(
    ("directory_name", "extras"),
    [("labcheck", []), ("helpers", []), ("regression_lab", ["site"]), ("tests", ["site", "dev"])],
)
def test_third_party_imports_are_declared(directory_name, extras, distributions_by_package):
    declared_distributions = read_declared_distributions(extras)
    exempt_packages = FIRST_PARTY_PACKAGES | sys.stdlib_module_names
    if directory_name == "tests":
        exempt_packages |= LIBREOFFICE_PACKAGES

    def is_undeclared(module_name):
        package = truncate_module_name(module_name)
        if package in exempt_packages:
            return False
        # A package that is not installed on this platform must have its distribution's name.
        distributions = distributions_by_package.get(package, [package])
        return declared_distributions.isdisjoint(map(normalise_distribution_name, distributions))

    assert not find_imports(directory_name, is_undeclared)


@pytest.mark.parametrize("package", ["helpers", "labcheck"])
def test_package_parses_on_colab_python_version(package):
    for path in list_source_paths(package):
        ast.parse(path.read_bytes(), path, feature_version=COLAB_PYTHON_VERSION)


def test_importing_helpers_loads_only_numpy():
    added_modules = list_loaded_modules("helpers") - list_loaded_modules("numpy")
    added_packages = set(map(truncate_module_name, added_modules))
    assert added_packages - sys.stdlib_module_names <= {"helpers", "numpy"}
