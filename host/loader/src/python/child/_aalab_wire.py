"""The pipes to aalab, the clock that a plugin is charged by, and the plugin's own output."""

from __future__ import annotations

import io
import json
import os
import stat
import struct
import sys
import time
from typing import Any

Header = dict[str, Any]

GREETING = b"\0aalab\0"
LENGTHS = struct.Struct("<QQ")
# aalab fails a job that prints 1 MB, and a job may have several plugins.
MOST_PRINTED = 100_000


class Clock:
    """Times the spans in which Python has the turn.

    A span costs the CPU time of all threads. If it took longer than that and the wait for a core,
    the plugin waited for a GPU, a disk or another process, and the span costs that longer time.
    """

    def __init__(self) -> None:
        self.cpu = time.process_time()
        try:
            self.schedule: int | None = os.open("/proc/thread-self/schedstat", os.O_RDONLY)
            self.start()
        except (OSError, IndexError):
            self.schedule = None
            self.start()

    def unqueued(self) -> float:
        """The wall clock, stopped while this thread waits for a core, where the system tells."""
        if sys.platform != "linux" or self.schedule is None:
            return time.perf_counter()
        while True:
            before, now = os.pread(self.schedule, 80, 0).split()[1], time.perf_counter()
            if os.pread(self.schedule, 80, 0).split()[1] == before:
                return now - 1e-9 * int(before)

    def start(self) -> None:
        self.started = self.unqueued()

    def stop(self) -> float:
        elapsed, earlier = self.unqueued() - self.started, self.cpu
        self.cpu = time.process_time()
        # Windows counts CPU time in ticks that are far longer than a call.
        return elapsed if sys.platform == "win32" else max(elapsed, self.cpu - earlier)


class Log(io.RawIOBase):
    """Standard error, which drops what would flood aalab's log."""

    def __init__(self) -> None:
        is_logged = stat.S_ISFIFO(os.fstat(2).st_mode)
        self.room = MOST_PRINTED if is_logged else sys.maxsize

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: Any) -> int:
        if self.room > 0:
            log(bytes(data[: self.room]))
            self.room -= len(data)
            if self.room <= 0:
                log(b"\n[the rest of what the plugin prints is left out]\n")
        return len(data)


def log(data: bytes) -> None:
    while data:
        data = data[os.write(2, data) :]


class Wire:
    """Takes standard input and output for messages, each a JSON header and a block of bytes."""

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), "rb")
        self.replies = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr = self.printed = io.TextIOWrapper(
            io.BufferedWriter(Log()), "utf-8", "backslashreplace", line_buffering=True
        )
        self.replies.write(GREETING)
        self.replies.flush()
        self.clock = Clock()

    def receive(self) -> tuple[Header, bytes]:
        lengths = self.requests.read(LENGTHS.size)
        if len(lengths) < LENGTHS.size:
            # A thread that the plugin started must not keep the process alive.
            os._exit(0)
        header, block = map(self.requests.read, LENGTHS.unpack(lengths))
        self.clock.start()
        return json.loads(header), block

    def send(self, header: Header, block: bytes = b"") -> None:
        self.flush_printed()
        header["seconds"] = self.clock.stop()
        text = json.dumps(header).encode()
        try:
            self.replies.write(LENGTHS.pack(len(text), len(block)) + text + block)
            self.replies.flush()
        except OSError:
            os._exit(0)

    def flush_printed(self) -> None:
        if not self.printed.closed:
            self.printed.flush()
