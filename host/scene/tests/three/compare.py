#!/usr/bin/env python3
"""Holds the base colour, normals and coverage of glTF files to three.js, run in Chromium."""

import argparse
import json
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
import OpenEXR
from numpy.typing import NDArray

Pixels = NDArray[np.float32]

WIDTH, HEIGHT = 320, 240
# Both take one bilinear sample at each pixel's centre. They differ where the rasteriser snaps a
# vertex, and where alpha is dithered.
MOST_COVERAGE_ERROR = 0.01
MOST_COLOUR_ERROR = 0.01
MOST_DEGREES = 2.0


def drawn_by_three(models: list[Path], folder: Path, three: Path) -> Iterator[bytes]:
    """Each model's result: a line of JSON, then the two passes."""
    results: queue.Queue[bytes] = queue.Queue()
    roots = {"page": Path(__file__).parent, "three": three, "models": folder}
    urls = [f"/models/{quote(model.relative_to(folder).as_posix())}" for model in models]

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            root, _, rest = unquote(path).lstrip("/").partition("/")
            return str(roots[root] / rest) if root in roots and ".." not in rest else ""

        def do_GET(self) -> None:
            if self.path != "/job":
                return super().do_GET()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps({"width": WIDTH, "height": HEIGHT, "models": urls}).encode()
            )

        def do_POST(self) -> None:
            results.put(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags = ["--headless", "--no-sandbox", "--disable-background-networking"]
        flags += ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        page = f"http://127.0.0.1:{server.server_port}/page/index.html"
        command = ["chromium", *flags, f"--user-data-dir={profile}", page]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
            try:
                yield from (results.get(timeout=300) for _ in models)
            finally:
                browser.terminate()


def drawn_by_aalab(aalab: Path, scene: Path, view: str, out: Path) -> Pixels:
    command = [str(aalab), "render", str(scene), "--view", view, "--out", str(out)]
    command += ["--size", f"{WIDTH}x{HEIGHT}", "--sampler", "grid", "--spp", "1"]
    subprocess.run([*command, "--filter", "bilinear"], check=True, capture_output=True, text=True)
    with OpenEXR.File(str(out)) as file:
        return np.asarray(next(iter(file.channels().values())).pixels[..., :3], np.float32)


def differences(ours: list[Pixels], theirs: list[Pixels]) -> tuple[float, float, float]:
    """The share of the covered pixels that only one covers, the mean error of their colours, and
    the angle within which 95% of their normals agree."""
    covered = [np.linalg.norm(normals, axis=-1) > 0.5 for _, normals in (ours, theirs)]
    either, both = max(int((covered[0] | covered[1]).sum()), 1), covered[0] & covered[1]
    # Blocks of pixels average the dither away.
    blocks = (ours[0] - theirs[0]).reshape(HEIGHT // 8, 8, WIDTH // 8, 8, 3).sum((1, 3))
    cosines = np.append((ours[1] * theirs[1]).sum(-1)[both], 1)
    degrees = np.degrees(np.arccos(np.clip(np.quantile(cosines, 0.05), -1, 1)))
    return (covered[0] ^ covered[1]).sum() / either, np.abs(blocks).sum() / 3 / either, degrees


def check(aalab: Path, model: Path, result: bytes, scratch: Path) -> tuple[bool, str]:
    line, _, passes = result.partition(b"\n")
    header, scene = json.loads(line), model
    if "error" in header:
        return False, f"three.js refuses it: {header['error']}"
    theirs = list(np.frombuffer(passes, np.float32).reshape(2, HEIGHT, WIDTH, 4)[:, ::-1, :, :3])
    if header["cameraData"]:
        groups = [{"primitives": [{"type": "mesh", "meshFile": str(model)}]}]
        scene = scratch / "scene.json"
        scene.write_text(json.dumps({"cameraData": header["cameraData"], "groups": groups}))
    try:
        views = ["base-colour", "normal"]
        ours = [drawn_by_aalab(aalab, scene, view, scratch / f"{view}.exr") for view in views]
    except subprocess.CalledProcessError as error:
        return False, error.stderr.strip()
    coverage, colour, degrees = differences(ours, theirs)
    agrees = coverage <= MOST_COVERAGE_ERROR and colour <= MOST_COLOUR_ERROR
    covered = np.mean(np.linalg.norm(theirs[1], axis=-1) > 0.5)
    figures = f"coverage {coverage:.2%}, colour {colour:.4f}, normals {degrees:.2f} degrees"
    return bool(agrees and degrees <= MOST_DEGREES), f"fills {covered:.0%}; off by: {figures}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aalab", type=Path)
    parser.add_argument("three", type=Path, help="the folder of the npm package")
    parser.add_argument("folder", type=Path, help="every glTF file under it is compared")
    given = parser.parse_args()
    folder = given.folder.resolve()
    models = sorted(path for path in folder.rglob("*") if path.suffix in (".gltf", ".glb"))
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for model, result in zip(models, drawn_by_three(models, folder, given.three), strict=True):
            agrees, text = check(given.aalab, model, result, Path(scratch))
            print(f"{'ok' if agrees else 'FAILED':6} {model.relative_to(folder)}: {text}")
            failures += not agrees
    sys.exit(bool(failures or not models))


if __name__ == "__main__":
    main()
