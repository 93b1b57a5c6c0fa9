"""Texture filters beside OpenImageIO's, on the ground plane."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Json, Line, run

PEER = Path(__file__).parent / "peers" / "oiio_peer.cpp"
TEXTURES = ["board.png", "bricks.jpg", "ornate.jpg"]
# Ours, theirs, and the goal.
RACES = [
    ("trilinear", "trilinear", 8),
    ("footprint", "aniso_narrow", 8),
    ("ewa", "aniso_default", 3),
    ("projected-lanczos", "aniso_default", 2),
]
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


def openimageio(bench: Bench) -> Iterator[Line]:
    program = str(bench.scratch / "oiio_peer")
    flags = ["-std=c++17", "-O3", "-Wall", "-Wextra", "-lOpenImageIO", "-lOpenImageIO_Util"]
    run([os.environ.get("CXX", "c++"), str(PEER), "-o", program, *flags], {})
    for name in TEXTURES:
        texture = bench.course_file(name)
        lines = run([program, str(texture), str(bench.scratch)], {}).output.splitlines()
        theirs = by_filter([json.loads(line) for line in lines])
        add_errors(theirs, bench.scratch)
        wanted = ",".join(["bilinear", *(race[0] for race in RACES)])
        output = bench.aalab("bench", "filters", "--texture", texture, "--filter", wanted, "--json")
        ours = by_filter(json.loads(output.output))
        # Both sides have this filter, so it shows whether they have the same ideal picture.
        if abs(ours["bilinear"]["error"] / theirs["bilinear"]["error"] - 1) > 0.01:
            sys.exit(f"the errors of bilinear differ: {ours['bilinear']}, {theirs['bilinear']}")

        for own, other, goal in RACES:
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
