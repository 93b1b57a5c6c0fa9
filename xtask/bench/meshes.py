"""Tracing on meshes that are far larger than the caches: beside Mitsuba, and with shadow maps."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import Bench, Line

WIDTH, HEIGHT, SPP, DEPTH = 400, 300, 16, 4
FLOOR = [[-20, 0, -20], [-20, 0, 20], [20, 0, 20], [20, 0, -20]]
# Each is an array of points and an array of triangles.
Mesh = tuple[Any, Any]


def rocks(np: Any, random: Any) -> Mesh:
    """36 lumpy balls: closed surfaces, about a million triangles."""
    n = 120
    turn, tilt = np.meshgrid(
        np.linspace(0, 2 * np.pi, n + 1), np.linspace(0.01, np.pi - 0.01, n + 1)
    )
    ball = np.stack(
        [np.cos(turn) * np.sin(tilt), np.cos(tilt), np.sin(turn) * np.sin(tilt)], -1
    ).reshape(-1, 3)
    corner = (np.arange(n)[:, None] * (n + 1) + np.arange(n)).reshape(-1, 1)
    faces = np.vstack([corner + np.array(steps) for steps in ([0, 1, n + 1], [1, n + 2, n + 1])])
    points = []
    for index in range(36):
        radius = 0.5 + 0.025 * np.sin(ball @ random.normal(0, 7, (3, 8))).sum(1, keepdims=True)
        points.append(ball * radius + [index % 6 * 1.2 - 3, 0.5, index // 6 * 1.2 - 4])
    return np.vstack(points), np.vstack([faces + index * len(ball) for index in range(36)])


def leaves(np: Any, random: Any) -> Mesh:
    """Nine bushes of loose triangles, 300,000 in all."""
    count = 300_000
    bush = random.integers(0, 9, count)
    centres = np.stack([bush % 3 * 2.2 - 2.2, np.full(count, 1.0), bush // 3 * 2.2 - 3], 1)
    centres += random.normal(0, 0.35, (count, 3))
    points = centres[:, None] + random.normal(0, 0.015, (count, 3, 3))
    return points.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)


def write_scene(np: Any, path: Path, mesh: Mesh) -> int:
    """Stands the mesh on a floor under a sun, and counts the triangles."""
    points, faces = mesh
    faces = np.vstack([faces, len(points) + np.array([[0, 1, 2], [0, 2, 3]])])
    with path.with_suffix(".obj").open("w") as obj:
        np.savetxt(obj, np.vstack([points, FLOOR]), "v %.5f %.5f %.5f")
        np.savetxt(obj, faces + 1, "f %d %d %d")
    sun = {"type": "directional", "direction": [-0.4, -1, -0.3], "color": [2 / math.pi] * 3}
    primitive = {"type": "mesh", "meshFile": f"{path.stem}.obj", "diffuse": [0.6] * 3}
    camera = {"position": [0, 3, 7], "focus": [0, 0.6, 0], "up": [0, 1, 0], "heightAngle": 35}
    scene = {
        "integrator": "path",
        "globalData": {"ambientCoeff": 0, "diffuseCoeff": 1, "specularCoeff": 0},
        "cameraData": camera,
        "groups": [{"lights": [sun], "primitives": [primitive]}],
    }
    path.write_text(json.dumps(scene))
    return len(faces)


def trace_seconds(log: str) -> float:
    return float(re.findall(r"([\d.]+) CPU seconds", log)[0])


def race(bench: Bench, scene: Path, triangles: int, goal: float) -> Iterator[Line]:
    # The other parts run without this.
    import OpenEXR

    picture = bench.scratch / "mesh.exr"
    work = ("--size", f"{WIDTH}x{HEIGHT}", "--spp", SPP, "--depth", DEPTH, "--sampler", "random")
    traces, loads, peaks, images, peer_runs = [], [], [], [], []
    # The two take turns, so that a change in the machine's load touches both.
    for seed in range(max(bench.repeats, 2)):
        out = ("--seed", seed, "--threads", 1, "--out", picture)
        cost = bench.aalab("render", scene, *work, *out, watch_memory=True)
        traces.append(trace_seconds(cost.log))
        loads.append(cost.cpu_s - traces[-1])
        peaks.append(cost.peak_mb)
        images.append(OpenEXR.File(str(picture)).channels()["RGB"].pixels.astype(float))
        if seed < bench.repeats:
            peer_runs += bench.peer("mesh_peer.py", scene, WIDTH, HEIGHT, SPP, DEPTH)
    name = f"`{scene.stem}`"
    for task, ours, key, least in [
        (f"{name}, {triangles:,} triangles: tracing", min(traces), "trace_s", goal),
        (f"{name}: loading", min(loads), "load_s", 1),
    ]:
        theirs = min(run[key] for run in peer_runs)
        yield Line(task, f"{ours:.2f} s; Mitsuba {theirs:.2f} s", theirs / ours, at_least=least)
    noise = (((images[0] - images[1]) ** 2).mean() / 2) ** 0.5
    for key, ours, share in [("mean", images[0].mean(), 0.01), ("noise", noise, 0.05)]:
        theirs = peer_runs[0][key]
        measured = f"{ours:.4f}; Mitsuba {theirs:.4f}"
        yield Line(f"{name}: {key}", measured, ours / theirs, at_least=1 - share, at_most=1 + share)
    yield Line(f"{name}: peak memory", "all processes", max(peaks), " MB", at_most=200)


def mitsuba(bench: Bench) -> Iterator[Line]:
    # The other parts run without this.
    import numpy as np

    bench.aalab("plugins")
    for make, goal in [(rocks, 1.5), (leaves, 1.2)]:
        scene = bench.scratch / f"{make.__name__}.json"
        triangles = write_scene(np, scene, make(np, np.random.default_rng(1)))
        yield from race(bench, scene, triangles, goal)


def shadow_maps(bench: Bench) -> Iterator[Line]:
    # The other parts run without this.
    import numpy as np

    for make in [rocks, leaves]:
        scene = bench.scratch / f"{make.__name__}.json"
        write_scene(np, scene, make(np, np.random.default_rng(1)))
        for integrator, spp in [("direct", 1), ("direct", 16), ("direct", 64), ("path", 16)]:
            work = ("--integrator", integrator, "--spp", spp, "--size", "800x600", "--threads", 1)
            out = ("--out", bench.scratch / "shadows.png")
            times: dict[str, list[float]] = {"rays": [], "map": []}
            for _ in range(bench.repeats):
                for shadows, own in times.items():
                    cost = bench.aalab("render", scene, *work, "--shadows", shadows, *out)
                    own.append(trace_seconds(cost.log))
            rays, mapped = (min(own) for own in times.values())
            task = f"`{scene.stem}`, `{integrator}` at {spp} spp"
            yield Line(task, f"map {mapped:.2f} s; rays {rays:.2f} s", rays / mapped)
