"""Runs aalab beside its peers and prints ratios. `cargo xtask bench` starts it."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import commands
import filters
import grading
import images
import meshes
import needs
import renderers
import scaling
import transport
from measure import Bench, Line
from needs import Need

Part = Callable[[Bench], Iterator[Line]]

SCENE_READER = [needs.NUMPY, needs.PILLOW]
MITSUBA = [needs.MITSUBA, needs.NUMPY, needs.OPENEXR]
PARTS: dict[str, tuple[Part, list[Need]]] = {
    "povray": (renderers.povray, [needs.POVRAY, *SCENE_READER]),
    "mitsuba": (renderers.mitsuba, [needs.MITSUBA, needs.LLVM, *SCENE_READER]),
    "filters": (filters.openimageio, [needs.OPENIMAGEIO, needs.NUMPY, needs.SCIPY]),
    "mesa": (filters.mesa, [needs.MESA]),
    "cold-filters": (filters.cold, []),
    "cell": (renderers.matrix_cell, [needs.POVRAY, needs.SCIKIT_IMAGE, needs.FLIP, *SCENE_READER]),
    "resize": (images.resize, [needs.PILLOW]),
    "texture": (images.texture_memory, []),
    "grading": (grading.first_folder, [needs.PILLOW]),
    "agreement": (transport.agreement, MITSUBA),
    "path": (transport.equal_error, MITSUBA),
    "meshes": (meshes.mitsuba, [*MITSUBA, needs.LLVM]),
    "shadows": (meshes.shadow_maps, [needs.NUMPY]),
    "commands": (commands.growth, [needs.NUMPY]),
    "threads": (scaling.threads, []),
    "growth": (scaling.growth, []),
    "default": (scaling.default_run, []),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="cargo xtask bench")
    parser.add_argument("--aalab", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--only",
        metavar="LIST",
        type=lambda text: text.split(","),
        help="some of: " + ", ".join(PARTS),
    )
    parser.add_argument(
        "--course",
        metavar="FOLDER",
        type=lambda text: Path(text).resolve(),
        help="use the scenes and textures in CS1230's folder, in place of the bundled ones",
    )
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many counts")
    arguments = parser.parse_args()
    for name in arguments.only or []:
        if name not in PARTS:
            parser.error(f"there is no part {name!r}")
    if arguments.course and not (arguments.course / "scenefiles").is_dir():
        parser.error(f"{arguments.course} has no scenefiles folder")
    return arguments


def can_run(bench: Bench, name: str) -> bool:
    """Says what a part lacks."""
    lacks = [f"{need.name} ({need.install})" for need in PARTS[name][1] if not needs.version(need)]
    if name == "grading" and not bench.course:
        lacks.append("--course")
    if lacks:
        print(f"Skipped `{name}`, which needs {' and '.join(lacks)}.", file=sys.stderr)
    return not lacks


def heading(bench: Bench, names: list[str]) -> str:
    """The processor and the instruction set as aalab reports them, and the peers' versions."""
    out = bench.scratch / "heading"
    least = ("--sampler", "grid", "--filter", "nearest", "--size", "16x12", "--boards", "pairs")
    bench.aalab(
        "run", "fence", *least, "--draft", "--no-analysis", "--out", out, cache="heading-cache"
    )
    (machine,) = json.loads((out / "results.json").read_text())["run"]["machines"]
    used = dict.fromkeys(need for name in names for need in PARTS[name][1])
    return "; ".join([machine["description"], *(f"{it.name} {needs.version(it)}" for it in used)])


def main() -> int:
    arguments = parse_arguments()
    is_wrong = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.aalab, arguments.course, Path(scratch), max(arguments.repeats, 1))
        names = [name for name in dict.fromkeys(arguments.only or PARTS) if can_run(bench, name)]
        print(heading(bench, names), end="\n\n")
        print("| Work | Measured | Result | Goal | |\n|---|---|---|---|---|", flush=True)
        for name in names:
            for line in PARTS[name][0](bench):
                print(line, flush=True)
                # A slow machine is no fault, but a wrong picture is.
                is_wrong |= name == "agreement" and not line.holds
    # A part that was asked for by name must not pass by being skipped.
    is_incomplete = bool(set(arguments.only or []) - set(names))
    return 1 if is_wrong else 2 if is_incomplete else 0


if __name__ == "__main__":
    sys.exit(main())
