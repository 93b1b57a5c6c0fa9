"""Fails if modules that share a parent import each other, directly or through others.

A module counts together with its children, and a name that the parent re-exports counts as an
import of the module that defines it.
"""

import graphlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

DEFINITION = re.compile(
    r"^(?:pub(?:\([a-z]+\))? )?(?:unsafe |const )?"
    r"(?:struct|enum|trait|type|fn|const|static|macro_rules!) (\w+)",
    re.MULTILINE,
)
PATH = re.compile(r"(?<![\w$])((?:crate|super)(?:::\w+)*(?:::\{[^;]*\})?)")


def expand(tree: str) -> Iterator[list[str]]:
    """The paths in a `use` tree, such as `a::{b, c::{d, e}}`."""
    while inner := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        names = ",".join(inner[1] + name.strip() for name in inner[2].split(",") if name.strip())
        tree = tree[: inner.start()] + names + tree[inner.end() :]
    return (path.split()[0].split("::") for path in tree.split(",") if path.strip())


def read_modules(source: Path) -> dict[Module, str]:
    """Each module's code, without comments and unit tests."""
    modules = {}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        text = re.split(r"^#\[(?:cfg\(test\)|test)\]", file.read_text(), flags=re.MULTILINE)[0]
        if not file.stem.endswith("_tests"):
            name = parts[:-1] if parts[-1] in ("lib", "main", "mod") else parts
            modules[name] = re.sub(r"//.*", "", text)
    return modules


def resolve(modules: dict[Module, str], importer: Module, path: list[str]) -> Module:
    """The module that defines what `path` names."""
    found = importer
    for part in path:
        if part in ("crate", "super"):
            found = found[:-1] if part == "super" else ()
        elif (*found, part) in modules:
            found = (*found, part)
        else:
            below = sorted((name for name in modules if name[: len(found)] == found), key=len)
            return next(
                (name for name in below if part in DEFINITION.findall(modules[name])), found
            )
    return found


def circles(source: Path) -> Iterator[str]:
    modules = read_modules(source)
    imports: dict[Module, set[Module]] = {}
    for importer, text in modules.items():
        for path in (path for tree in PATH.findall(text) for path in expand(tree)):
            imported = resolve(modules, importer, path)
            for depth, (own, other) in enumerate(zip(importer, imported, strict=False), 1):
                if own != other:
                    imports.setdefault(importer[:depth], set()).add(imported[:depth])
                    break
    while True:
        try:
            graphlib.TopologicalSorter(imports).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1]
            yield f"{source}: " + " <- ".join("::".join(name) for name in circle)
            imports[circle[1]].remove(circle[0])


def main() -> None:
    listed = subprocess.check_output(["git", "ls-files", "*Cargo.toml"], text=True).split()
    found = [line for manifest in listed for line in circles(Path(manifest).with_name("src"))]
    sys.exit("\n".join(["These modules import each other:", *found]) if found else 0)


if __name__ == "__main__":
    main()
