"""Texture filters beside OpenImageIO's and Mesa's, on the ground plane."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import bundled
from measure import PEERS, Bench, Json, Line, run
from needs import COMPILER

COURSE_TEXTURES = ["board.png", "bricks.jpg", "ornate.jpg"]
# Ours, theirs, and the goal.
OPENIMAGEIO = [
    ("trilinear", "trilinear", 8),
    ("footprint", "aniso_narrow", 12),
    ("ewa", "aniso_default", 8),
    ("projected-lanczos", "aniso_default", 2),
]
# Both sides have these names, and stop at an anisotropy of 16.
MESA = {"trilinear": 1.6, "anisotropic": 8}
# As in `aalab bench filters`.
HEIGHT, WIDTH, FINE, BORDER = 768, 1024, 4, 16


def add_errors(rows: dict[str, Json], folder: Path) -> None:
    """Scores the peer's pictures against an ideal picture that owes nothing to aalab's code."""
    # The other parts of the benchmark run without these.
    import numpy as np
    from scipy import fft

    ideal = np.fromfile(folder / "supersampled.f32", np.float32)
    ideal = ideal.reshape(FINE * HEIGHT, FINE * WIDTH, 3)
    for side in (HEIGHT, WIDTH):
        # Cut the cosine transform at the Nyquist limit, and undo the box of the small pixels.
        box = np.sinc(np.arange(side) / (2 * FINE * side))[:, None, None]
        kept = fft.dct(ideal, axis=0, norm="forward")[:side] / box
        ideal = fft.idct(kept, axis=0, norm="forward").swapaxes(0, 1)
    for name, row in rows.items():
        errors = np.fromfile(folder / f"{name}.f32", np.float32).reshape(ideal.shape) - ideal
        row["error"] = float(np.sqrt(np.mean(errors[BORDER:-BORDER, BORDER:-BORDER] ** 2)))


def by_filter(rows: list[Json]) -> dict[str, Json]:
    return {row["filter"]: row for row in rows}


def textures(bench: Bench) -> list[Path]:
    if bench.course:
        return [bench.course_file(name) for name in COURSE_TEXTURES]
    return [bundled.texture(bench, name) for name in ("checker-floor", "gravel-and-print")]


def our_figures(bench: Bench, texture: Path, names: list[str]) -> dict[str, Json]:
    wanted = ("--texture", texture, "--filter", ",".join(names))
    return by_filter(json.loads(bench.aalab("bench", "filters", *wanted, "--json").output))


def openimageio(bench: Bench) -> Iterator[Line]:
    program = str(bench.scratch / "oiio_peer")
    flags = ["-std=c++17", "-O3", "-Wall", "-Wextra", "-lOpenImageIO", "-lOpenImageIO_Util"]
    run([COMPILER, str(PEERS / "oiio_peer.cpp"), "-o", program, *flags], {})
    for texture in textures(bench):
        name = texture.name
        lines = run([program, str(texture), str(bench.scratch)], {}).output.splitlines()
        theirs = by_filter([json.loads(line) for line in lines])
        add_errors(theirs, bench.scratch)
        ours = our_figures(bench, texture, ["bilinear", *(race[0] for race in OPENIMAGEIO)])
        # Both sides have this filter, so it shows whether they have the same ideal picture.
        if abs(ours["bilinear"]["error"] / theirs["bilinear"]["error"] - 1) > 0.01:
            sys.exit(f"the errors of bilinear differ: {ours['bilinear']}, {theirs['bilinear']}")

        for own, other, goal in OPENIMAGEIO:
            our_ns = ours[own]["ns_per_lookup"]
            their_ns = min(theirs[other]["single_ns"], theirs[other]["batched_ns"])
            measured = f"{our_ns:.1f} ns; `{other}` {their_ns:.0f} ns"
            yield Line(f"`{own}` on `{name}`", measured, their_ns / our_ns, at_least=goal)
        best = min(theirs.values(), key=lambda row: row["error"])
        for own, peer in [
            ("projected-lanczos", theirs["aniso_default"]),
            ("projected-lanczos", best),
            ("footprint", best),
        ]:
            error = ours[own]["error"]
            measured = f"{error:.4f}; `{peer['filter']}` {peer['error']:.4f}"
            yield Line(f"`{own}`'s error on `{name}`", measured, error / peer["error"])


def mesa(bench: Bench) -> Iterator[Line]:
    for texture in textures(bench):
        # The two take turns, so that a change in the machine's load touches both.
        turns = [
            (
                our_figures(bench, texture, list(MESA)),
                by_filter(bench.peer("mesa_peer.py", texture)),
            )
            for _ in range(bench.repeats)
        ]
        for name, goal in MESA.items():
            our_ns, their_ns = (
                min(rows[name]["ns_per_lookup"] for rows in side)
                for side in zip(*turns, strict=True)
            )
            measured = f"{our_ns:.1f} ns; llvmpipe {their_ns:.1f} ns"
            yield Line(f"`{name}` on `{texture.name}`", measured, their_ns / our_ns, at_least=goal)


def cold(bench: Bench) -> Iterator[Line]:
    texture = textures(bench)[-1]
    cost = bench.cold("bench", "filters", "--texture", texture, "--threads", 1, "--json")
    measured = f"{len(json.loads(cost.output))} filters on `{texture.name}`"
    yield Line("`aalab bench filters`, cold", measured, cost.cpu_s, " s", at_most=3)
