#!/usr/bin/env python3
"""Writes the tree and the maps of the bundled scenes. It needs numpy and pillow.

A change to any of them makes the stored truths stale; `cargo xtask bless --stale` renews those.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[np.float64]

SCENEFILES = Path(__file__).resolve().parents[2] / "scenefiles"
SIDE = 256
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def grid(side: int) -> Array:
    """Each texel's centre as (u, v), with v upwards."""
    centres = (np.arange(side) + 0.5) / side
    return np.stack(np.meshgrid(centres, centres[::-1]), -1)


def heading(angle: float) -> Array:
    """The direction that is `angle` clockwise from +v."""
    return np.array([np.sin(angle), np.cos(angle)])


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def save(name: str, texels: Array) -> None:
    Image.fromarray(np.round(texels * 255).astype(np.uint8)).save(
        SCENEFILES / "textures" / name, optimize=True
    )


def sprig(random: np.random.Generator) -> Array:
    """Fronds of narrow leaflets. They cover a quarter of the card, so the coarse mip levels fall below the cutoff."""
    fine = 4
    uv = grid(SIDE * fine)
    covered, shade = np.zeros(uv.shape[:2]), np.zeros(uv.shape[:2])

    def blade(base: Array, angle: float, length: float, width: float, tone: float) -> None:
        along, across = (
            (uv - base) @ heading(angle) / length,
            (uv - base) @ heading(angle + np.pi / 2),
        )
        inside = np.abs(across) < width * np.sqrt(np.clip(4 * along * (1 - along), 0, 1))
        covered[inside] = 1
        shade[inside] = (tone + 0.08 * np.sign(across) + 0.15 * along)[inside]

    root = np.array([0.5, 0.01])
    blade(root, 0, 0.6, 0.008, 0.2)
    fronds = [
        (0.1, 1.0, 0.47),
        (0.15, -1.0, 0.47),
        (0.34, 0.8, 0.54),
        (0.39, -0.8, 0.54),
        (0.5, 0.0, 0.42),
    ]
    for height, angle, length in fronds:
        start, tone = root + heading(0) * height, random.uniform(0.55, 0.72)
        blade(start, angle, length, 0.005, 0.25)
        for share in np.linspace(0.25, 0.82, 6):
            for side in (-1, 1):
                spread, size = side * (1.25 - 0.55 * share), 0.105 + 0.02 * np.sin(np.pi * share)
                base = start + heading(angle) * length * share
                blade(base, angle + spread, size, 0.017, tone + random.uniform(-0.08, 0.08))
        blade(start + heading(angle) * length * 0.82, angle, 0.12, 0.017, tone)

    alpha, weighted = (
        plane.reshape(SIDE, fine, SIDE, fine).mean((1, 3)) for plane in (covered, shade)
    )
    # Clear texels take the mean colour, so that filtering leaves no dark fringe.
    grey = np.where(alpha > 0, weighted / np.maximum(alpha, 1e-9), weighted.sum() / alpha.sum())
    return np.stack([np.clip(0.25 + 0.8 * grey, 0, 1), alpha], -1)


def hammered(random: np.random.Generator) -> Array:
    """Normals of shallow round dents that meet in ridges. It tiles."""
    cells, fine = 8, 2
    centres = (grid(cells) + random.uniform(-0.36, 0.36, (cells, cells, 2)) / cells).reshape(-1, 2)
    offsets = (grid(SIDE * fine)[:, :, None] - centres + 0.5) % 1 - 0.5
    nearest = (offsets**2).sum(-1).argmin(-1)
    slopes = np.take_along_axis(offsets, nearest[..., None, None], 2)[:, :, 0] * cells * 0.42
    slopes = slopes.reshape(SIDE, fine, SIDE, fine, 2).mean((1, 3))
    return unit(np.concatenate([-slopes, np.ones((SIDE, SIDE, 1))], -1)) / 2 + 0.5


def crown(random: np.random.Generator) -> str:
    """Cards around the origin, as a game's tree has them, with normals that point out of the crown."""
    cards = 72
    lines = [
        "# The crown of a tree, written by xtask/scenes/assets.py",
        "vt 0 0",
        "vt 1 0",
        "vt 1 1",
        "vt 0 1",
    ]
    for card in range(cards):
        height = 1 - 1.65 * (card + 0.5) / cards
        across, along = heading(card * GOLDEN_ANGLE) * np.sqrt(1 - height**2)
        outwards = np.array([across, height, along])
        side = unit(np.cross(outwards, random.normal(size=3)))
        stem = unit(outwards + 1.1 * np.cross(side, outwards))
        base = outwards * random.uniform(0.25, 0.6) * [1, 1.25, 1] - 0.2 * np.cross(side, outwards)
        corners = base + 0.85 * np.array([-side / 2, side / 2, side / 2 + stem, stem - side / 2])
        front = np.cross(side, stem)
        if front @ outwards < 0:
            corners, front = corners[[1, 0, 3, 2]], -front
        lines += ["v {:.3f} {:.3f} {:.3f}".format(*corner) for corner in corners]
        lines += [
            "vn {:.3f} {:.3f} {:.3f}".format(*unit(front + outwards)),
            "f -4/1/-1 -3/2/-1 -2/3/-1 -1/4/-1",
        ]
    return "\n".join(lines) + "\n"


def main() -> None:
    (SCENEFILES / "textures").mkdir(exist_ok=True)
    save("sprig.png", sprig(np.random.default_rng(1)))
    save("hammered.png", hammered(np.random.default_rng(2)))
    (SCENEFILES / "meshes" / "crown.obj").write_text(crown(np.random.default_rng(3)), newline="\n")


if __name__ == "__main__":
    main()
