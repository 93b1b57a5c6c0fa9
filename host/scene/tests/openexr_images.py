"""Each kind of EXR that the OpenEXR library writes reads as its pixels, or is called unsupported.

Usage: openexr_images.py AALAB
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from numpy.typing import NDArray

WIDTH, HEIGHT = 70, 41
Y, X = np.mgrid[:HEIGHT, :WIDTH]
# Halves hold these exactly.
RED, GREEN, BLUE = ((plane / 8).astype(np.float16) for plane in (X, 3 * Y, X + Y))
COLOUR = {"R": RED, "G": GREEN, "B": BLUE}
ZERO = np.zeros_like(RED)
# Any other compression may be called unsupported.
READABLE = ["NO", "RLE", "ZIPS", "ZIP", "PIZ", "PXR24", "B44", "B44A", "DWAA", "DWAB"]

Planes = list[NDArray[Any]]
# A name, the file's parts, and the red, green and blue that it should give, if it is readable.
Kind = tuple[str, list[OpenEXR.Part], Planes | None]


def named(layer: str, channels: dict[str, Any]) -> dict[str, Any]:
    return {f"{layer}.{name}": plane for name, plane in channels.items()}


def part(channels: dict[str, Any], name: str = "", **header: Any) -> OpenEXR.Part:
    return OpenEXR.Part(header, dict(channels), name)


def box(left: int, top: int, width: int, height: int) -> tuple[NDArray[np.int32], ...]:
    return np.array([left, top], "i4"), np.array([left + width - 1, top + height - 1], "i4")


def layouts() -> Iterator[Kind]:
    colour, other = [RED, GREEN, BLUE], {"R": BLUE, "G": BLUE, "B": BLUE}
    for kind in (np.float32, np.uint32):
        planes = {name: plane.astype(kind) for name, plane in COLOUR.items()}
        yield kind.__name__, [part(planes)], list(planes.values())
    yield "mixed types", [part(COLOUR | {"G": GREEN.astype("f4")})], colour
    yield "alpha 0", [part(COLOUR | {"A": ZERO})], colour
    yield "bottom up", [part(COLOUR, lineOrder=OpenEXR.DECREASING_Y)], colour
    tiles = OpenEXR.TileDescription()
    tiles.xSize, tiles.ySize = 32, 16
    yield "tiled", [part(COLOUR, type=OpenEXR.tiledimage, tiles=tiles)], colour
    for name in ("Y", "R", "G", "Z", "A", "depth.Z", "mask.Y"):
        yield f"{name} alone", [part({name: RED})], [RED] * 3
    yield "R and G", [part({"R": RED, "G": GREEN})], [RED, GREEN, ZERO]
    yield "lower case", [part({"r": RED, "g": GREEN, "b": BLUE})], colour
    yield "beside passes", [part(COLOUR | named("albedo", other) | {"Z": BLUE})], colour
    yield "one named layer", [part(named("light", COLOUR) | {"Z": BLUE})], colour
    passes = named("View.AO", other) | named("View.Combined", COLOUR)
    yield "Blender's passes", [part(passes)], colour
    yield "second part", [part({"Z": BLUE}, "depth"), part(COLOUR, "beauty")], colour
    yield "two pictures", [part(named("key", COLOUR) | named("fill", other))], None
    yield "normals", [part(named("N", {"X": RED, "Y": GREEN, "Z": BLUE}))], None
    yield "chroma", [part({"Y": RED, "RY": ZERO, "BY": ZERO})], None
    deep = np.empty((2, 2), dtype=object)
    for index in np.ndindex(2, 2):
        deep[index] = np.ones(2, "f4")
    storage = {"type": OpenEXR.deepscanline, "compression": OpenEXR.ZIPS_COMPRESSION}
    yield "deep", [part(dict.fromkeys("RGBAZ", deep), **storage)], None


def windows() -> Iterator[Kind]:
    data = box(-3, 5, WIDTH, HEIGHT)
    for left, top, width, height in [(-10, 0, 90, 50), (2, 9, 20, 12), (50, 30, 40, 40)]:
        header = {"dataWindow": data, "displayWindow": box(left, top, width, height)}
        rows, columns = slice(95 + top, 95 + top + height), slice(103 + left, 103 + left + width)
        shown = [np.pad(plane, 100)[rows, columns] for plane in COLOUR.values()]
        yield f"RGB, window at {left}", [part(COLOUR, **header)], shown
        yield f"Y, window at {left}", [part({"Y": RED}, **header)], shown[:1] * 3


def fault(aalab: str, path: Path, expected: Planes | None, tolerance: float = 0) -> str | None:
    reference = path.with_name("expected.exr")
    pixels = np.stack(expected or [RED] * 3, axis=2).astype(np.float32)
    OpenEXR.File({}, {"RGB": pixels}).write(str(reference))
    command = [aalab, "compare", str(reference), str(path), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if expected is None:
        return None if "is unsupported" in done.stderr else f"not unsupported: {done.stderr}"
    if done.returncode:
        return done.stderr
    error = json.loads(done.stdout)["max_error"]
    return f"off by {error}" if error > tolerance else None


def main(aalab: str) -> int:
    faults = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kind.exr")
        for name, parts, expected in [*layouts(), *windows()]:
            OpenEXR.File(parts).write(str(path))
            faults[name] = fault(aalab, path, expected)
        for name, compression in OpenEXR.Compression.__members__.items():
            if name.endswith("_COMPRESSION"):
                OpenEXR.File([part(COLOUR, compression=compression)]).write(str(path))
                channels = OpenEXR.File(str(path), separate_channels=True).channels()
                seen = [channels[channel].pixels for channel in "RGB"]
                is_readable = name.removesuffix("_COMPRESSION") in READABLE
                # Decoders of a cosine transform may round to neighbouring halves.
                tolerance = 0.04 if name.startswith("DWA") else 0
                faults[name] = fault(aalab, path, seen if is_readable else None, tolerance)
    failures = [f"{name}: {cause}" for name, cause in faults.items() if cause]
    print(*failures, f"{len(faults) - len(failures)} of {len(faults)} kinds of EXR right", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
