"""Imports a plugin's file, and keeps track of all else of the user's that it reads.

Describing a plugin records its source and that of the modules that it imports, installed packages
aside. Every later process runs those records, so a save in mid-run is harmless, and results are
cached under exactly the code that made them.
"""

from __future__ import annotations

import ast
import codecs
import linecache
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import decode_source, module_from_spec, resolve_name, spec_from_file_location
from types import ModuleType
from typing import Any

PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
STANDARD_LIBRARY = os.path.dirname(os.__file__)


def is_under(path: str, folder: str) -> bool:
    return os.path.normcase(path).startswith(os.path.join(os.path.normcase(folder), ""))


def is_installed(path: str) -> bool:
    return is_under(path, STANDARD_LIBRARY) or not PACKAGE_FOLDERS.isdisjoint(path.split(os.sep))


class Sources(Loader):
    """The finder and loader of the user's own modules."""

    def __init__(self, path: str, modules: dict[str, Any] | None, files: Sequence[str]) -> None:
        """Without `modules` it records, and with them it runs the records."""
        self.path = path
        self.folder = os.path.dirname(os.path.realpath(path))
        self.is_recording = modules is None
        self.modules = modules or {}
        """The path and the text of each, by name."""
        self.files = set(files)
        """Data and compiled modules, which are read where they lie."""
        self.sought: set[str] = set()
        """Files whose saving may mend a plugin that failed to load."""
        self.is_reading = False

    def load(self) -> ModuleType:
        stem = os.path.splitext(os.path.basename(self.path))[0]
        is_free = stem.isidentifier() and self.find_on_disk(stem, None) is None
        name = stem if is_free and stem not in sys.modules else "aalab_plugin"
        sys.dont_write_bytecode = True
        sys.path.insert(0, self.folder)
        sys.meta_path.insert(0, self)
        sys.addaudithook(self.audit)
        if self.is_recording:
            self.record(name, self.path)
        sys.modules[name] = module = module_from_spec(self.spec_of(name))
        self.exec_module(module)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.modules:
            spec = self.find_on_disk(name, path)
            origin = spec.origin if spec and spec.has_location else None
            if origin is None or is_installed(origin):
                return spec
            if not self.is_recording:
                if origin in self.files or not self.is_beside(origin):
                    return spec
                raise ImportError(
                    f"aalab cannot tell that the plugin depends on {origin}; "
                    f"put `import {name}` in it"
                )
            if not origin.endswith(".py"):
                self.files.add(origin)
                return spec
            self.record(name, origin)
        return self.spec_of(name)

    def find_on_disk(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        finders = (it for it in sys.meta_path if it is not self and hasattr(it, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path) for finder in finders)), None)
        if spec is None:
            file = name.rpartition(".")[2] + ".py"
            folders = [self.folder] if path is None else path
            self.sought.update(os.path.join(it, file) for it in folders if not is_installed(it))
        return spec

    def spec_of(self, name: str) -> ModuleSpec:
        path = self.modules[name]["path"]
        is_package = os.path.basename(path) == "__init__.py"
        folders = [os.path.dirname(path)] if is_package else None
        spec = spec_from_file_location(name, path, loader=self, submodule_search_locations=folders)
        assert spec is not None
        return spec

    def exec_module(self, module: ModuleType) -> None:
        path, text = (self.modules[module.__name__][field] for field in ("path", "text"))
        # A traceback then quotes the code that ran, whatever the file holds by now.
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        exec(compile(text, path, "exec", dont_inherit=True), module.__dict__)  # noqa: S102

    def record(self, name: str, path: str) -> None:
        self.sought.add(path)
        self.is_reading = True
        try:
            with open(path, "rb") as file:
                content = file.read()
        finally:
            self.is_reading = False
        # Python itself refuses UTF-16, which is what `>` writes in Windows PowerShell.
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16") if is_utf16 else decode_source(content)
        self.modules[name] = {"path": path, "text": text}

    def record_later_imports(self) -> None:
        """Records the modules that only a function imports, without running them."""
        scanned: set[str] = set()
        while unscanned := sorted(self.modules.keys() - scanned):
            scanned.update(unscanned)
            for name in {found for module in unscanned for found in self.imports_of(module)}:
                parts, path = name.split("."), None
                for count in range(1, len(parts) + 1):
                    spec = self.find_spec(".".join(parts[:count]), path)
                    # A package with no `__init__.py` keeps its folders in a lazy list.
                    folders = spec and spec.submodule_search_locations
                    path = list(getattr(folders, "_path", folders) or ())
                    if all(map(is_installed, path)):
                        break

    def imports_of(self, name: str) -> Iterator[str]:
        package = self.spec_of(name).parent
        try:
            for node in ast.walk(ast.parse(self.modules[name]["text"])):
                if isinstance(node, ast.Import):
                    yield from (alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and (package or not node.level):
                    base = resolve_name("." * node.level + (node.module or ""), package)
                    yield from (f"{base}.{alias.name}" for alias in node.names)
        except (SyntaxError, ImportError):
            # It is reported if the module is ever imported.
            return

    def is_beside(self, path: str) -> bool:
        """Whether a file is in the plugin's folder or below, and not a tool's or a package's."""
        prefixes = (it for it in (sys.prefix, sys.base_prefix) if not is_under(self.path, it))
        return (
            is_under(path, self.folder)
            # The system lies under a plugin that is in the root folder, as in a container.
            and (
                os.path.dirname(self.folder) != self.folder or os.path.dirname(path) == self.folder
            )
            and ".egg-info" not in path
            and os.sep + "." not in path[len(self.folder) :]
            and not is_installed(path)
            and not any(is_under(path, prefix) for prefix in prefixes)
        )

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Notes the data that a plugin reads as it is imported, and refuses it any other."""
        if event != "open" or self.is_reading or isinstance(arguments[0], int):
            return
        if arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL | os.O_APPEND):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))
        is_known = path in self.files or any(path == it["path"] for it in self.modules.values())
        if is_known or not self.is_beside(os.path.realpath(path)) or os.path.isdir(path):
            return
        if self.is_recording:
            (self.files if os.path.isfile(path) else self.sought).add(path)
        elif os.path.isfile(path):
            raise RuntimeError(
                f"cached results would not follow a change in {path}; read it at the top of the "
                "plugin's file, or take it as an aalab.File parameter"
            )


def versions() -> list[str]:
    """Those of Python and of the installed packages that have been imported."""
    found = [f"python {sys.version_info.major}.{sys.version_info.minor}"]
    for name, module in sorted(sys.modules.items()):
        fields = getattr(module, "__dict__", {})
        path, version = fields.get("__file__") or "", fields.get("__version__")
        if "." not in name and version and not PACKAGE_FOLDERS.isdisjoint(path.split(os.sep)):
            found.append(f"{name} {version}")
    return found
