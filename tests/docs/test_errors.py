"""docs/errors.md lists every code that a diagnostic can have, and no other."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
CODE = re.compile(r"[a-z]+(-[a-z]+)*")
PUT_TOGETHER = {"false-postcondition", "untaken-branch", "unused-action"}
"""These stand in the source only as parts of a longer string."""


def code_parameters(nodes):
    """The position of the parameter `code` in each function and class that has one."""
    found = {("Diagnostic", 0)}
    for parent in nodes:
        if isinstance(parent, ast.Module | ast.ClassDef):
            for node in parent.body:
                if isinstance(node, ast.FunctionDef):
                    names = [each.arg for each in node.args.args if each.arg not in ("self", "cls")]
                    if "code" in names:
                        name = parent.name if node.name == "__init__" else node.name
                        found.add((name, names.index("code")))
    return found


def codes_in_the_source():
    files = (ROOT / "src").rglob("*.py")
    trees = [ast.parse(file.read_text("utf-8")) for file in files]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    constants = {
        ast.unparse(node.targets[0]): node.value
        for tree in trees
        for node in tree.body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
    }
    parameters, given = code_parameters(nodes), []
    for node in nodes:
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
            given += [arg for at, arg in enumerate(node.args) if (name, at) in parameters]
            given += [each.value for each in node.keywords if each.arg == "code"]
        elif isinstance(node, ast.arguments):
            defaults = zip(reversed(node.args), reversed(node.defaults), strict=False)
            given += [default for parameter, default in defaults if parameter.arg == "code"]
    for node in given:  # The list grows as it is read.
        if isinstance(node, ast.IfExp):
            given += [node.body, node.orelse]
        elif isinstance(node, ast.Name) and node.id in constants:
            given.append(constants[node.id])
    values = {node.value for node in given if isinstance(node, ast.Constant)}
    return {value for value in values if isinstance(value, str) and CODE.fullmatch(value)}


def test_the_catalogue_is_complete():
    rows = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/errors.md").read_text(), re.MULTILINE)
    listed = Counter(code.strip("`") for row in rows for code in row.split(", "))
    used = codes_in_the_source() | PUT_TOGETHER
    assert sorted(used - set(listed)) == [], "add these codes to docs/errors.md"
    assert sorted(set(listed) - used) == [], "the source no longer has these codes"
    assert [code for code, times in listed.items() if times > 1] == []
