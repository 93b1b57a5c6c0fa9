"""Images of 8K: resizing one beside Pillow, and the memory of one as a texture."""

import sys
from collections.abc import Iterator
from pathlib import Path

import bundled
from measure import Bench, Line

SMALL = "1920x1080"
# The two round differently, and their JPEG decoders interpolate the chroma differently.
LARGEST_DIFFERENCE = 1 / 255


def photograph(bench: Bench) -> Path:
    """A JPEG of 7680x4320, tiled from a pattern that has a photograph's spectrum."""
    # The other parts run without this.
    from PIL import Image

    tile = Image.open(bundled.texture(bench, "gravel-and-print"))
    image, path = Image.new("RGB", (7680, 4320)), bench.scratch / "photograph.jpg"
    for top in range(0, image.height, tile.height):
        for left in range(0, image.width, tile.width):
            image.paste(tile, (left, top))
    image.save(path, quality=90)
    return path


def resize(bench: Bench) -> Iterator[Line]:
    # A BMP is not compressed, so writing it is the same work on both sides.
    source, ours, theirs = (
        photograph(bench),
        bench.scratch / "ours.bmp",
        bench.scratch / "theirs.bmp",
    )
    kernel = ("--kernel", "lanczos3", "--edges", "drop")
    command = ("resize", source, ours, "--size", SMALL, *kernel, "--threads", 1)
    our_mb = bench.aalab(*command, watch_memory=True).peak_mb
    our_s = min(bench.aalab(*command).cpu_s for _ in range(bench.repeats))
    runs = [bench.peer("pillow_peer.py", source, theirs, SMALL)[0] for _ in range(bench.repeats)]
    their_s, their_mb = (min(run[key] for run in runs) for key in ("cpu_s", "peak_mb"))
    if (difference := bench.difference(ours, theirs)) > LARGEST_DIFFERENCE:
        sys.exit(f"Pillow's picture differs from ours by {difference:.4f}")
    work = f"`resize` of an 8K JPEG to {SMALL}"
    yield Line(work, f"{our_s:.2f} s; Pillow {their_s:.2f} s", their_s / our_s, at_least=1.5)
    yield Line(
        "Its peak memory",
        f"{our_mb:.0f} MB; Pillow {their_mb:.0f} MB",
        our_mb / their_mb,
        at_most=1,
    )


def texture_memory(bench: Bench) -> Iterator[Line]:
    large = bench.scratch / "large.png"
    bench.aalab("resize", bundled.texture(bench, "gravel-and-print"), large, "--size", "8192x8192")
    document = bundled.read("checker-floor")
    floor = next(bundled.primitives(document))
    del floor["texturePattern"]
    floor |= {"textureFile": large.name, "blend": 1}
    scene = bundled.write(bench, "large-texture", document)
    out = ("--threads", 1, "--out", bench.scratch / "render.png")
    cost = bench.cold("render", scene, "--filter", "trilinear", *out, watch_memory=True)
    work = "Peak memory for an 8192x8192 texture under `trilinear`"
    yield Line(work, f"all processes; {cost.cpu_s:.1f} s", cost.peak_mb, " MB", at_most=1200)
