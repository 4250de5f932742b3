"""pyproject.toml names the libraries that the source uses, and no others."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
USE = re.compile(
    r'^ *from (\w+)[\w.]* import |^ *import (\w+)[\w.]*(?: as \w+)?$|files\("(\w+)"\)', re.M
)
IN_SOME_PYTHONS = {"backports", "compression"}


def test_the_dependencies_are_what_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for name, each in project["optional-dependencies"].items() if name != "dev"]
    required = [Requirement(line) for lines in [project["dependencies"], *extras] for line in lines]
    declared = {canonicalize_name(each.name) for each in required if not each.marker}
    used = {
        "".join(groups)
        for file in (ROOT / "src").rglob("*.py")
        for groups in USE.findall(file.read_text("utf-8"))
    }
    used -= {"riata", *sys.stdlib_module_names, *IN_SOME_PYTHONS}
    known = packages_distributions()
    providers = {name: set(map(canonicalize_name, known.get(name, [name]))) for name in used}
    assert [name for name in used if not providers[name] & declared] == []
    assert declared - set().union(*providers.values()) == set()
