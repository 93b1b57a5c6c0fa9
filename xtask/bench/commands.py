"""Each command and feature through the command line, on an input and on one ten times as large."""

import math
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import bundled
import gltf
from measure import Bench, Json, Line
from scaling import TENFOLD

Words = tuple[object, ...]
ONE_RAY = ("--sampler", "grid", "--spp", 1)
COLOURED: Json = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}
DENTED: Json = COLOURED | {"normalTexture": {"index": 0}}
# These have no --threads, so their time is that of all their threads.
WITHOUT_THREADS = ("compare", "rank", "report")


@dataclass
class Inputs:
    """Makes a command's inputs in a folder of their own, at a scale of 1 or 10."""

    bench: Bench
    scale: int
    folder: Path

    def side(self, length: int) -> int:
        return round(length * math.sqrt(self.scale))

    def size(self, width: int, height: int) -> Words:
        return ("--size", f"{self.side(width)}x{self.side(height)}")

    def out(self, name: str = "out") -> Words:
        return ("--out", self.folder / name)

    def render(self, *words: object) -> Words:
        return ("render", *words, *self.out("out.png"))

    def frames(self, scene: str, count: int, *words: object) -> Words:
        return (
            "render",
            scene,
            "--size",
            "400x300",
            "--frames",
            count * self.scale,
            *words,
            *self.out(),
        )

    def post(self, scene: str, name: str, *words: object) -> Words:
        return self.render(scene, *self.size(800, 600), *ONE_RAY, "--post", name, *words)

    def texture(self, side: int) -> Path:
        path, source = self.folder / "texture.png", bundled.SCENES / "textures" / "hammered.png"
        self.bench.aalab("resize", source, path, "--size", f"{side}x{side}")
        return path

    def model(
        self, triangles: int = 20_000, copies: int = 1, side: int = 256, material: Json = COLOURED
    ) -> Path:
        return gltf.write(
            self.folder / "model.glb", triangles, copies, material, self.texture(side)
        )

    def load(self, model: Path) -> Words:
        return self.render(model, "--size", "32x24", *ONE_RAY)

    def exrs(self, count: int, size: Words) -> list[Path]:
        """Path-traced pictures that differ by their noise."""
        paths = [self.folder / f"seed{seed}.exr" for seed in range(count)]
        for seed, path in enumerate(paths):
            sampling = ("--sampler", "random", "--spp", 1, "--seed", seed)
            self.bench.aalab("render", "lit-box", *size, *sampling, "--out", path)
        return paths

    def python(self, kind: str) -> Words:
        """The plugin that `new-plugin` starts one with."""
        folder = self.folder / "mine"
        self.bench.aalab("new-plugin", "mine", "--kind", kind, "--lang", "python", "--out", folder)
        return ("--plugins", folder, f"--{kind}", "mine")

    def points(self, count: int) -> Words:
        """Sets of 16 points, as text."""
        path, draw = self.folder / "points.dat", random.Random(1).random
        path.write_text(
            "#\n".join(
                "".join(f"{draw():.9f} {draw():.9f}\n" for _ in range(16))
                for _ in range(count // 16)
            )
        )
        return ("--sampler", f"point-set:file={path}", "--spp", 16)

    def sweep(self, values: int) -> Words:
        plugins = ("--sampler", "grid", "--filter", f"ewa:radius=0.5..1.5/{values}")
        return ("run", "checker-floor", *plugins, *self.out())

    def report(self, values: int) -> Path:
        self.bench.aalab(*self.sweep(values), "--boards", "pairs", "--no-analysis")
        return self.folder / "out"


PAIR = ("--sampler", "grid,sobol", "--filter", "trilinear,ewa")
# What is timed, its size at a scale of 1, and the command.
TASKS: list[tuple[str, str, Callable[[Inputs], Words]]] = [
    ("Loading glTF", "100,000 triangles", lambda it: it.load(it.model(100_000 * it.scale))),
    (
        "Loading glTF and making tangents",
        "100,000 triangles",
        lambda it: it.load(it.model(100_000 * it.scale, material=DENTED)),
    ),
    ("Loading glTF", "10,000 nodes", lambda it: it.load(it.model(200, copies=10_000 * it.scale))),
    ("Loading glTF", "a texture of 1024x1024", lambda it: it.load(it.model(side=it.side(1024)))),
    (
        "`render` of glTF",
        "512x384",
        lambda it: it.render(it.model(material=DENTED), *it.size(512, 384)),
    ),
    (
        "`render` of glTF, path traced",
        "512x384",
        lambda it: it.render(it.model(material=DENTED), *it.size(512, 384), "--integrator", "path"),
    ),
    (
        "`run --draft` on glTF",
        "80x60",
        lambda it: ("run", it.model(), *PAIR, "--draft", *it.size(80, 60), *it.out()),
    ),
    ("`render --frames`", "6 frames", lambda it: it.frames("curved-shapes", 6, *ONE_RAY)),
    (
        "`render --frames --temporal taa`",
        "6 frames",
        lambda it: it.frames("curved-shapes", 6, "--temporal", "taa"),
    ),
    (
        "`run --frames`",
        "2 frames",
        lambda it: (
            "run",
            "fence",
            "--size",
            "200x150",
            "--frames",
            2 * it.scale,
            "--boards",
            "motion",
            *it.out(),
        ),
    ),
    (
        "`render --view ideal`",
        "80x60",
        lambda it: it.render("checker-floor", *it.size(80, 60), "--view", "ideal"),
    ),
    (
        "`--sampler msaa`",
        "512x384",
        lambda it: it.render("fence", *it.size(512, 384), "--sampler", "msaa"),
    ),
    ("`--post fxaa`", "800x600", lambda it: it.post("thin-edges", "fxaa")),
    ("`--post smaa`", "800x600", lambda it: it.post("thin-edges", "smaa")),
    ("`--post lens-blur`", "800x600", lambda it: it.post("lens-and-motion", "lens-blur")),
    ("`--post motion-blur`", "800x600", lambda it: it.post("lens-and-motion", "motion-blur")),
    (
        "A Python filter",
        "256x192",
        lambda it: it.render("checker-floor", *it.size(256, 192), *it.python("filter")),
    ),
    (
        "A Python sampler",
        "256x192",
        lambda it: it.render("fence", *it.size(256, 192), *it.python("sampler")),
    ),
    (
        "A Python post-process",
        "256x192",
        lambda it: it.render("fence", *it.size(256, 192), *it.python("post")),
    ),
    (
        "A Python temporal method",
        "3 frames",
        lambda it: it.frames("fence", 3, *it.python("temporal")),
    ),
    (
        "A point file",
        "160,000 points",
        lambda it: it.render("fence", "--size", "400x300", *it.points(160_000 * it.scale)),
    ),
    ("`run` with a sweep", "2 values", lambda it: it.sweep(2 * it.scale)),
    (
        "`report --single`",
        "4 cells",
        lambda it: ("report", it.report(4 * it.scale), "--single", it.folder / "single.html"),
    ),
    (
        "`rank` on EXR",
        "2 pictures of 512x384",
        lambda it: (
            "rank",
            "--reference",
            *it.exrs(1 + 2 * it.scale, ("--size", "512x384")),
            *it.out(),
        ),
    ),
    ("`compare` on EXR", "512x384", lambda it: ("compare", *it.exrs(2, it.size(512, 384)))),
    ("`mipmap`", "1024x1024", lambda it: ("mipmap", it.texture(it.side(1024)), *it.out())),
    (
        "`--shadows map`",
        "1024x1024 texels",
        lambda it: it.render(
            "mesh-knot",
            "--size",
            "400x300",
            "--shadows",
            "map",
            "--shadow-resolution",
            it.side(1024),
        ),
    ),
    (
        "`light-2d`",
        "8 spp",
        lambda it: it.render(
            "optical-bench", "--size", "400x300", "--sampler", "sobol", "--spp", 8 * it.scale
        ),
    ),
    (
        "`check`",
        "2 plugins",
        lambda it: ("check", *(f"ewa:radius={1 + n / 100}" for n in range(2 * it.scale))),
    ),
    ("`view`", "12 frames", lambda it: ("view", "checker-floor", "--frames", 12 * it.scale)),
]


def seconds(bench: Bench, command: Callable[[Inputs], Words], scale: int) -> float:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        words = command(Inputs(bench, scale, Path(folder)))
        threads = () if words[0] in WITHOUT_THREADS else ("--threads", 1)
        # Finding the plugins takes a fixed time, which would hide the growth.
        return bench.cold(*words, *threads, knows_plugins=True).cpu_s


def growth(bench: Bench) -> Iterator[Line]:
    bench = replace(bench, repeats=min(bench.repeats, 2))
    for work, size, command in TASKS:
        if work == "`view`" and not os.environ.get("DISPLAY"):
            print("Skipped `view`, which needs a display.", file=sys.stderr)
            continue
        small, large = (seconds(bench, command, scale) for scale in (1, 10))
        measured = f"{small:.2f} s to {large:.2f} s"
        yield Line(f"{work}: {size}, and ten times that", measured, large / small, at_most=TENFOLD)
