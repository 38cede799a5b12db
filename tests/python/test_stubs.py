"""The type stubs describe the bindings. If they no longer do, run scripts/stubs.sh."""

import ast
import re
from pathlib import Path
from types import ModuleType

import pytest
from gnuradio.sparsefusion import _native

STUBS = Path(_native.__file__).with_name("_native")
SUBMODULES = {name: member for name, member in vars(_native).items() if isinstance(member, ModuleType)}
PROPERTY = "property"


def is_public(name):
    return not name.startswith("_") or name == "__init__"


def stubbed(node):
    """Each name in a module or class: a class's members, PROPERTY, or each overload's arguments."""
    members = {}
    for child in node.body:
        if isinstance(child, ast.ClassDef):
            members[child.name] = stubbed(child)
        elif isinstance(child, ast.AnnAssign):
            members[child.target.id] = PROPERTY
        elif isinstance(child, ast.FunctionDef):
            if any(re.search("property|setter", ast.unparse(line)) for line in child.decorator_list):
                members[child.name] = PROPERTY
            else:
                arguments = child.args.posonlyargs + child.args.args + child.args.kwonlyargs
                members.setdefault(child.name, []).append([argument.arg for argument in arguments])
    return {name: member for name, member in members.items() if is_public(name)}


def bound(owner):
    """The same, from the signatures that pybind11 puts in docstrings."""
    members = {}
    for name in filter(is_public, vars(owner)):
        member = getattr(owner, name)
        if isinstance(member, type):
            members[name] = bound(member)
        elif name == "__init__" and "wrapper" in type(member).__name__:
            continue  # pybind11's own, in a class with no constructor
        elif callable(member):
            signatures = re.findall(rf"^(?:\d+\. )?{name}\((.*)\) -> ", member.__doc__, re.MULTILINE)
            members[name] = [re.findall(r"(?:^|, )(\w+): ", signature) for signature in signatures]
        else:
            members[name] = PROPERTY
    return members


@pytest.mark.parametrize("name", ["__init__", *SUBMODULES])
def test_stubs_name_every_binding_with_its_arguments(name):
    stubs = ast.parse((STUBS / f"{name}.pyi").read_text())
    assert stubbed(stubs) == bound(SUBMODULES.get(name, _native)), "run scripts/stubs.sh"
