"""The Whitted tracer beside POV-Ray and Mitsuba, and a whole cell beside a pipeline of peers."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import bundled
import crowds
from measure import Bench, Line

PIXELS = 1024 * 768
OURS = ("--sampler", "grid", "--filter", "bilinear")
POVRAY, MITSUBA = "povray_peer.py", "mitsuba_peer.py"
TITLES = {POVRAY: "POV-Ray", MITSUBA: "Mitsuba LLVM"}
COURSE_TEXTURED = ["moire_checkerboard", "sphere_checkerboard", "shadow_test"]
CELL_SAMPLERS = "grid,random,stratified,rotated-grid,halton,sobol"
CELL_FILTERS = "nearest,bilinear,trilinear"


@dataclass
class Case:
    scene: Path
    spp: int
    depth: int
    goal: float
    flags: tuple[str, ...] = ()
    # The RMS difference of the two pictures that Mitsuba's noise, or a cap's texture, can explain.
    tolerance: float = 0.04

    def work(self, size: str, spp: int) -> tuple[object, ...]:
        return (self.scene, "--size", size, "--spp", spp, "--depth", self.depth, *self.flags)


def difference(bench: Bench, peer: str, case: Case) -> float:
    """Stops unless the peer draws our picture, since its time would be that of other work."""
    ours, theirs = bench.scratch / "ours.png", bench.scratch / "theirs.png"
    work = case.work("128x96", 144)
    bench.aalab("render", *work, *OURS, "--out", ours)
    bench.peer(peer, *work, "--out", theirs)
    found = bench.difference(ours, theirs)
    if found > case.tolerance:
        sys.exit(f"{TITLES[peer]}'s picture of {case.scene.stem} differs from ours by {found:.3f}")
    return found


def race(bench: Bench, peer: str, case: Case) -> Line:
    apart, work = difference(bench, peer, case), case.work("1024x768", case.spp)
    their_s = min(bench.peer(peer, *work)[0]["trace_s"] for _ in range(min(bench.repeats, 2)))
    our_s = bench.render(*work, *OURS).cpu_s
    ours, theirs = (PIXELS * case.spp / seconds / 1e6 for seconds in (our_s, their_s))
    return Line(
        f"`{case.scene.stem}`, {case.spp} spp, depth {case.depth}",
        f"{ours:.1f} M camera rays/s; {TITLES[peer]} {theirs:.2f}; pictures {apart:.3f} apart",
        ours / theirs,
        at_least=case.goal,
    )


def povray_cases(bench: Bench) -> list[Case]:
    if bench.course:
        small = [
            bench.course_file(f"{name}.json") for name in [*COURSE_TEXTURED, "mirror_primitives"]
        ]
        large = [
            bench.course_file(f"{name}.json")
            for name in ("primitive_salad_2", "recursive_sphere_7")
        ]
    else:
        names = ["checker-floor", "curved-shapes", "thin-edges", "curved-mirrors"]
        small = [bundled.scene(bench, name) for name in names]
        large = [
            bundled.write(bench, make.__name__, make())
            for make in (crowds.heap, crowds.sphereflake)
        ]
    *plain, mirrors = small
    return [
        *(Case(scene, 16, 4, 20) for scene in plain),
        Case(mirrors, 4, 8, 20),
        *(Case(scene, 4, 0, 10, ("--no-textures",)) for scene in large),
    ]


def povray(bench: Bench) -> Iterator[Line]:
    for case in povray_cases(bench):
        yield race(bench, POVRAY, case)


def mitsuba(bench: Bench) -> Iterator[Line]:
    if bench.course:
        floor, *lamplit = (bench.course_file(f"{name}.json") for name in COURSE_TEXTURED)
        # Mitsuba's point lights fade with distance and these do not, so the brightness differs.
        cases = [Case(floor, 16, 0, 2), *(Case(it, 16, 0, 2, tolerance=math.inf) for it in lamplit)]
    else:
        names = ["checker-floor", "gravel-and-print", "fence"]
        cases = [Case(bundled.matte_scene(bench, name), 16, 0, 2) for name in names]
    for case in cases:
        yield race(bench, MITSUBA, case)


def matrix_cell(bench: Bench) -> Iterator[Line]:
    if bench.course:
        case = Case(bench.course_file("moire_checkerboard.json"), 4, 4, 15)
    else:
        case = Case(bundled.scene(bench, "checker-floor"), 4, 4, 15)
    difference(bench, POVRAY, case)
    work = case.work("512x384", case.spp)
    images = [bench.scratch / "povray.png", bench.scratch / "render.png"]
    bench.peer(POVRAY, *work, "--out", images[0])
    bench.aalab("render", *work, "--out", images[1])
    theirs = min(bench.peer(POVRAY, *work)[0]["trace_s"] for _ in range(bench.repeats))
    theirs += bench.peer("metrics_peer.py", *images)[0]["score_s"]

    def run(samplers: str, filters: str, seed: int, *flags: str) -> float:
        plugins = ("--sampler", samplers, "--filter", filters, "--seed", seed, *flags)
        out = ("--threads", 1, "--out", bench.scratch / f"cells-{seed}")
        return bench.aalab("run", *work, *plugins, *out, cache="cells").cpu_s

    run("grid", "nearest", 0)
    # Another seed makes every cell new, and leaves the truth as it is.
    first, *later = (run(CELL_SAMPLERS, CELL_FILTERS, 1 + n) / 18 for n in range(bench.repeats + 1))
    seeds = range(100, 100 + bench.repeats)
    pairs = min(run(CELL_SAMPLERS, CELL_FILTERS, seed, "--boards", "pairs") / 18 for seed in seeds)
    for work_done, ours, goal in [
        (f"One more cell of `{case.scene.stem}`, as a run of 18 over 18", min(later), case.goal),
        ("The same, when the plugins are first checked and analysed", first, case.goal),
        ("One more cell with `--boards pairs`", pairs, None),
    ]:
        measured = f"{ours * 1e3:.0f} ms; POV-Ray, scikit-image and FLIP {theirs * 1e3:.0f} ms"
        yield Line(work_done, measured, theirs / ours, at_least=goal)
