"""Every kind of image that aalab writes must open with its pixels in Pillow, PyPNG or OpenEXR.

Usage: written_images.py AALAB
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
import png
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps

WIDTH, HEIGHT = 37, 21
ORIENTATION = 274

Pixels = NDArray[Any]
# What was written, and whether it is right.
Checks = Iterator[tuple[str, bool]]


def aalab(line: str) -> None:
    subprocess.run([PROGRAM, *line.split()], check=True, capture_output=True)


def copy(source: str, target: str, size: tuple[int, int] = (WIDTH, HEIGHT)) -> None:
    aalab(f"resize {source} {target} --size {size[0]}x{size[1]} --kernel box")


def exr(path: str) -> Pixels:
    (channel,) = OpenEXR.File(path).channels().values()
    return np.asarray(channel.pixels)


def near(first: Any, second: Any, tolerance: float = 0) -> bool:
    first, second = np.asarray(first, float), np.asarray(second, float)
    return first.shape == second.shape and bool(np.abs(first - second).max() <= tolerance)


def ramp() -> Pixels:
    """Its flat rows at the top invite runs that cross a row."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    pixels = np.stack([7 * x, 12 * y, 3 * (x + y), 255 - 5 * x], axis=2)
    pixels[:4] = 200
    return pixels.astype(np.uint8)


def renders() -> Checks:
    for extension in ("png", "bmp", "tga", "exr"):
        aalab(f"render checker-floor --size {WIDTH}x{HEIGHT} --out render.{extension}")
    expected = np.floor(255 * exr("render.exr").clip(0, 1) + 1e-3)
    for extension in ("png", "bmp", "tga"):
        yield f"render.{extension}", near(Image.open(f"render.{extension}"), expected)
    aalab("compare render.exr render.exr --maps maps")
    for name in ("error", "ssim", "flip", "hdr_flip"):
        shown = Image.open(f"maps/{name}.png").convert("RGB")
        yield f"maps/{name}.png", near(shown, np.zeros((HEIGHT, WIDTH, 3)), 5)


def resized() -> Checks:
    for channels in (3, 4):
        pixels = ramp()[..., :channels]
        Image.fromarray(pixels).save("in.png")
        for extension in ("png", "webp", "bmp", "tga"):
            copy("in.png", f"out.{extension}")
            yield f"{extension}, {channels} channels", near(Image.open(f"out.{extension}"), pixels)
        copy("in.png", "out.exr")
        light = pixels / 255
        srgb = light[..., :3]
        linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
        light[..., :3] = linear * (light[..., 3:] if channels == 4 else 1)
        yield f"exr, {channels} channels", near(exr("out.exr"), light, 1e-6)

        deep = (pixels.astype(np.uint16) * 256 + 77).reshape(HEIGHT, -1)
        png.from_array(deep.tolist(), "RGBA"[:channels] + ";16").save("in.png")
        copy("in.png", "out.png")
        rows = list(png.Reader("out.png").read()[2])
        yield f"16-bit png, {channels} channels", near(rows, deep)
    Image.fromarray(ramp()[4:, :, :3]).save("in.png")
    copy("in.png", "out.jpg", (WIDTH, HEIGHT - 4))
    yield "jpg", near(Image.open("out.jpg"), ramp()[4:, :, :3], 6)


def tagged() -> Checks:
    image = Image.fromarray(ramp()[4:, :, :3])
    for orientation in range(1, 9):
        exif, source = Image.Exif(), f"in.{('png', 'webp')[orientation % 2]}"
        exif[ORIENTATION] = orientation
        image.save(source, exif=exif, lossless=True)
        upright = ImageOps.exif_transpose(Image.open(source))
        for name, size in [
            ("out.png", image.size),
            ("out.webp", image.size),
            ("out.jpg", image.size),
            ("out.png", upright.size),
            ("out.tga", upright.size),
        ]:
            copy(source, name, size)
            shown = ImageOps.exif_transpose(Image.open(name))
            is_right = near(shown, upright, 6 if name == "out.jpg" else 0)
            yield f"orientation {orientation}, as {name} of {size}", is_right

    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image.save("in.jpg", icc_profile=profile)
    for name in ("out.png", "out.jpg", "out.webp"):
        copy("in.jpg", name, image.size)
        yield f"the profile of {name}", Image.open(name).info.get("icc_profile") == profile

    aces = (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767)
    light = ramp().astype(np.float32) * np.array([1, 1, 1, 0], np.float32)
    OpenEXR.File({"chromaticities": aces}, {"RGBA": light}).write("in.exr")
    copy("in.exr", "out.exr")
    yield "light at alpha 0", near(exr("out.exr"), light)
    yield "chromaticities", near(OpenEXR.File("out.exr").header()["chromaticities"], aces, 1e-6)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        checks = [*renders(), *resized(), *tagged()]
    failures = [f"{name} is wrong" for name, is_right in checks if not is_right]
    print(
        *failures, f"{len(checks) - len(failures)} of {len(checks)} files written right", sep="\n"
    )
    return 1 if failures else 0


if __name__ == "__main__":
    PROGRAM = Path(sys.argv[1]).resolve()
    sys.exit(main())
