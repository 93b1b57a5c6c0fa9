"""Runs programs, and says what they cost."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PEERS = Path(__file__).parent / "peers"
PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Line:
    """A row of the table. Without a bound, it is there for context."""

    work: str
    measured: str
    result: float
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None

    @property
    def holds(self) -> bool:
        return (self.at_least is None or self.result >= self.at_least) and (
            self.at_most is None or self.result <= self.at_most
        )

    def __str__(self) -> str:
        bounds = [("≥", self.at_least), ("≤", self.at_most)]
        goal = ", ".join(f"{sign} {bound:g}{self.unit}" for sign, bound in bounds if bound)
        verdict = "" if not goal else "holds" if self.holds else "**short**"
        result = f"{float(f'{self.result:.3g}'):g}{self.unit}"
        return f"| {self.work} | {self.measured} | {result} | {goal} | {verdict} |"


@dataclass
class Cost:
    """Of a process and all that it started."""

    cpu_s: float
    wall_s: float
    peak_mb: float
    output: str
    log: str


def resident_mb(pid: int) -> float:
    """Pages that processes share, as a worker and its fork do, count once. It is 0 where there is no /proc."""
    total = 0.0
    with suppress(OSError):
        shares = re.findall(r"\nPss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
        total = sum(map(int, shares)) * 1024 / 1e6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(resident_mb(int(child)) for child in children.read_text().split())
    return total


def adopt_orphans() -> None:
    """A process that its parent does not wait for is missing from the parent's CPU time."""
    if sys.platform == "linux" and ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("cannot adopt orphaned processes, whose time would go uncounted")


def orphans_seconds() -> float:
    seconds = 0.0
    with suppress(ChildProcessError):
        while True:
            usage = os.wait4(-1, 0)[2]
            seconds += usage.ru_utime + usage.ru_stime
    return seconds


def run(
    command: list[str], environment: dict[str, str], watch_memory: bool = False, status: int = 0
) -> Cost:
    adopt_orphans()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=log, env=os.environ | environment)
        peak, finished = 0.0, threading.Event()

        def watch() -> None:
            nonlocal peak
            while watch_memory and not finished.wait(0.02):
                peak = max(peak, resident_mb(process.pid))

        threading.Thread(target=watch).start()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        finished.set()
        cpu = usage.ru_utime + usage.ru_stime + orphans_seconds()
        output.seek(0)
        log.seek(0)
        if os.waitstatus_to_exitcode(process.returncode) != status:
            sys.exit(f"{' '.join(command)} failed:\n{output.read()}{log.read()}")
        return Cost(cpu, wall, peak, output.read(), log.read())


@dataclass
class Bench:
    program: Path
    course: Path | None
    scratch: Path
    repeats: int

    def aalab(
        self, *words: object, cache: str = "cache", watch_memory: bool = False, status: int = 0
    ) -> Cost:
        command = [str(word) for word in (self.program, *words)]
        environment = {"AALAB_CACHE": str(self.scratch / cache), "AALAB_PYTHON": sys.executable}
        return run(command, environment, watch_memory, status)

    def best(self, *words: object, watch_memory: bool = False) -> Cost:
        """The quickest of several runs, after one that fills the cache."""
        costs = [self.aalab(*words, watch_memory=watch_memory) for _ in range(self.repeats + 1)]
        return min(costs[1:], key=lambda cost: cost.wall_s)

    def cold(
        self,
        *words: object,
        knows_plugins: bool = False,
        watch_memory: bool = False,
        status: int = 0,
    ) -> Cost:
        """The cheapest of several runs, each with a cache that holds at most the list of plugins."""
        costs = []
        for _ in range(self.repeats):
            if knows_plugins:
                self.aalab("plugins", cache="cold")
            costs.append(self.aalab(*words, cache="cold", watch_memory=watch_memory, status=status))
            shutil.rmtree(self.scratch / "cold", ignore_errors=True)
        return min(costs, key=lambda cost: cost.cpu_s)

    def render(self, *words: object, threads: int = 1, watch_memory: bool = False) -> Cost:
        fixed = ("--threads", threads, "--out", self.scratch / "render.png")
        return self.best("render", *words, *fixed, watch_memory=watch_memory)

    def peer(self, script: str, *words: object) -> list[Json]:
        command = [str(word) for word in (sys.executable, "-B", PEERS / script, *words)]
        output = run(command, {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}).output
        return [json.loads(line) for line in output.splitlines() if line.startswith("{")]

    def difference(self, first: Path, second: Path) -> float:
        """The RMS difference of two pictures, from 0 to 1."""
        return float(json.loads(self.aalab("compare", first, second, "--json").output)["rmse"])

    def course_file(self, name: str) -> Path:
        assert self.course
        found = sorted((self.course / "scenefiles").rglob(name))
        if not found:
            sys.exit(f"{self.course / 'scenefiles'} has no {name}")
        return found[0]
