"""Answers aalab's calls on one plugin, until aalab closes the pipe."""

from __future__ import annotations

import faulthandler
import itertools
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

import _aalab_calls as calls
from _aalab_describe import MisuseError, describe, plugin_classes
from _aalab_sources import Sources, is_installed, versions
from _aalab_wire import Header, Wire, log

import aalab

# As in aalab.h.
UNSUPPORTED, FAILED = 1, 2


class Server:
    def __init__(self) -> None:
        self.wire = Wire()
        self.objects: dict[int, Any] = {}
        """What aalab holds a handle to."""
        self.handles = itertools.count(1)
        self.sources: Sources | None = None
        self.calls: dict[str, Callable[[Any, Header, bytes], calls.Result]] = {
            "describe": self.describe,
            "load": self.load,
            "create": calls.create,
            "sample": calls.sample,
            "begin": calls.begin,
            "request": calls.request_positions,
            "deliver": calls.deliver,
            "weights": calls.weights,
            "prepare": lambda *call: calls.prepare(*call, self.ask),  # type: ignore[call-arg]
            "lookup": calls.lookup,
            "evaluate": calls.evaluate,
            "apply": calls.apply,
            "jitter": calls.jitter,
            "resolve": calls.resolve,
            "free": self.free,
        }

    def answer(self) -> None:
        request, block = self.wire.receive()
        try:
            subject = self.objects.get(request["handle"])
            created, reply, block = self.calls[request["call"]](subject, request, block)
            if created is not None:
                reply["handle"] = next(self.handles)
                self.objects[reply["handle"]] = created
        except aalab.Unsupported as refusal:
            reply, block = ({"status": UNSUPPORTED, "reason": printable(str(refusal))}, b"")
        except BaseException as error:  # noqa: BLE001
            self.wire.flush_printed()
            reply, block = {"status": FAILED, "reason": report(error)}, b""
        if request["call"] == "describe" and self.sources:
            reply["sought"] = sorted(self.sources.sought | self.sources.files)
        self.wire.send(reply, block)

    def ask(self, question: Header) -> bytes:
        self.wire.send(question)
        answer, block = self.wire.receive()
        if answer["reason"]:
            raise MisuseError(answer["reason"])
        return block

    def describe(self, _: None, request: Header, block: bytes) -> calls.Result:
        self.sources = sources = Sources(request["path"], None, ())
        plugins = [describe(plugin) for plugin in plugin_classes(sources.load())]
        sources.record_later_imports()
        script = {
            "python": sys.executable,
            "path": sources.path,
            "modules": sources.modules,
            "files": sorted(sources.files),
            "versions": versions(),
            "plugins": plugins,
        }
        return None, {"script": script}, b""

    def load(self, _: None, request: Header, block: bytes) -> calls.Result:
        module = Sources(request["path"], request["modules"], request["files"]).load()
        return plugin_classes(module)[request["index"]], {}, b""

    def free(self, _: Any, request: Header, block: bytes) -> calls.Result:
        del self.objects[request["handle"]]
        return None, {}, b""


def printable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()


def report(error: BaseException) -> str:
    """Logs the traceback without aalab's own frames, and returns the error in one line."""
    import traceback

    if isinstance(error, SyntaxError) and error.filename:
        reason = f"{type(error).__name__}: {error.msg}"
        place = f" ({os.path.basename(error.filename)}, line {error.lineno})"
    else:
        kind = "" if isinstance(error, MisuseError) else f"{type(error).__name__}: "
        reason, place = ((kind + str(error).strip().partition("\n")[0][:300]).rstrip(": "), "")
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith("<")]
    own = [frame for frame in trace.stack if not is_installed(frame.filename)]
    if own and not place:
        place = f" ({os.path.basename(own[-1].filename)}, line {own[-1].lineno})"
    if trace.stack or not isinstance(error, MisuseError):
        log(printable("".join(trace.format())).encode())
    if isinstance(error, ModuleNotFoundError):
        place += f"; the Python is {sys.executable}"
    return printable(reason + place)


def main() -> None:
    # Ctrl-C is aalab's to report.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    faulthandler.enable(2)
    server = Server()
    while True:
        server.answer()
