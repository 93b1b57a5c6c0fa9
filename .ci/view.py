"""Works `aalab view` as a user would, and holds what the X server shows against `aalab render`.

Usage: view.py AALAB SCREENSHOT_FOLDER
"""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[np.uint8]

AALAB, SCREENSHOTS = (Path(argument).resolve() for argument in sys.argv[1:])
CHECKER_FLOOR = Path(__file__).resolve().parents[1] / "scenefiles/checker-floor.json"
WIDTH, HEIGHT = 480, 360
# The rows that have no caption, message or legend.
ROWS = slice(90, HEIGHT - 70)
LEFT, RIGHT = slice(0, WIDTH // 2 - 8), slice(WIDTH // 2 + 8, WIDTH)
WHOLE = slice(0, WIDTH)
PATIENCE = 60

TINT = """import numpy as np
import aalab

class Tint(aalab.Filter):
    '''One colour.'''
    id = "tint"

    def lookup(self, texture, at):
        return np.tile({}, (len(at.u), 1))
"""

SLOW = """import pathlib, time
import numpy as np
import aalab

class Slow(aalab.Sampler):
    '''A corner of the pixel, which takes long to find twice.'''
    id = "slow"

    def sample(self, samples):
        if self.spp > 1:
            pathlib.Path("refining").touch()
            time.sleep(0.5)
        return np.zeros((len(samples.number), 2))
"""

WITH_THREAD = """
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static void *idle(void *unused) { for (;;) pause(); return unused; }
__attribute__((constructor)) static void load(void) {
    pthread_t thread;
    pthread_create(&thread, 0, idle, 0);
    FILE *file = fopen("loads", "a");
    fputc('x', file);
    fclose(file);
}
"""


def attempt(*words: object, **environment: str) -> subprocess.CompletedProcess[str]:
    command, env = [str(word) for word in words], os.environ | environment
    return subprocess.run(
        command, env=env, capture_output=True, text=True, check=False, timeout=PATIENCE
    )


def run(*words: object) -> str:
    done = attempt(*words)
    assert done.returncode == 0, f"{words} ended with {done.returncode}: {done.stderr}"
    return done.stdout


def render(scene: str, flags: str, picture: str = "expected.bmp") -> Image:
    out = Path(picture).parts[0]
    size = [] if "--size" in flags else ["--size", f"{WIDTH}x{HEIGHT}"]
    run(AALAB, "render", scene, *size, "--out", out, *flags.split())
    data = Path(picture).read_bytes()
    start, _, width, height = struct.unpack_from("<4I", data, 10)
    return np.frombuffer(data, np.uint8, offset=start).reshape(height, width, 3)[::-1, :, ::-1]


def frame(scene: str, flags: str, number: int) -> Image:
    sequence = f"--frames 1 --first-frame {number} --frame-format bmp"
    return render(scene, f"{flags} {sequence}", f"frames/frame_{number:04}.bmp")


def screenshot() -> Image:
    """Xvfb keeps its screen in a file, after an XWD header and a table of colours."""
    data = Path("Xvfb_screen0").read_bytes()
    header = struct.unpack_from(">25I", data)
    pixels = np.frombuffer(data, np.uint8, offset=header[0] + 12 * header[19])
    return pixels.reshape(header[5], header[4], 4)[:, :, 2::-1]


def save(name: str) -> None:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    # The server may be in the middle of a picture.
    time.sleep(0.1)
    image = screenshot()
    header = struct.pack(">2I5B", image.shape[1], image.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in image))
    chunks = map(chunk, [b"IHDR" + header, b"IDAT" + rows, b"IEND"])
    (SCREENSHOTS / f"{name}.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


def wait_until(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        if time.monotonic() > deadline:
            save("failure")
            sys.exit(f"{what}: it did not happen; see {SCREENSHOTS}/failure.png\n{log()}")
        time.sleep(0.03)
    print("ok:", what, flush=True)


def log() -> str:
    return Path("log").read_text()


def shows(expected: Image, columns: slice = WHOLE) -> bool:
    return np.array_equal(screenshot()[ROWS, columns], expected[ROWS, columns])


def nearly_shows(expected: Image, columns: slice = WHOLE) -> bool:
    """A saved scene is measured from its new camera, so its rays round otherwise."""
    errors = np.abs(screenshot()[ROWS, columns].astype(int) - expected[ROWS, columns])
    return bool((errors > 2).mean() < 0.01)


def xdotool(words: str) -> str:
    return run("xdotool", *words.split())


def drag(button: int, start: tuple[int, int], end: tuple[int, int]) -> None:
    """The window looks at the mouse from time to time, so each state is held for a while."""
    moves = (f"mousemove {x} {y}" for x, y in (start, end))
    steps = [next(moves), f"mousedown {button}", next(moves), f"mouseup {button}", ""]
    xdotool(" sleep 0.25 ".join(steps))


@contextmanager
def viewer(arguments: str) -> Iterator[str]:
    """Gives the window's id, and closes it with its key."""
    command = [str(AALAB), "view", "--size", f"{WIDTH}x{HEIGHT}", *arguments.split()]
    with Path("log").open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            search = ["xdotool", "search", "--onlyvisible", "--name", "aalab$"]
            wait_until("a window opens", lambda: attempt(*search).stdout)
            window = run(*search).strip()
            xdotool(f"windowmove {window} 0 0 mousemove 100 200")
            yield window
            xdotool("key Escape")
            assert process.wait(PATIENCE) == 0, log()
        finally:
            process.kill()


def saved(key: str, path: str) -> None:
    xdotool(f"key {key}")
    wait_until(f"{path} is saved", lambda: f"render ./{path}" in log())


def methods_and_views() -> None:
    def floor(flags: str, spp: int = 1) -> Image:
        return render("checker-floor", f"--sampler grid --spp {spp} {flags}")

    with viewer("checker-floor --filter nearest,ewa,bilinear --still-spp 16") as window:
        left, right = floor("--filter nearest", 16), floor("--filter ewa", 16)
        wait_until("both sides refine", lambda: shows(left, LEFT) and shows(right, RIGHT))
        save("refined")

        left, right = floor("--filter nearest"), floor("--filter ewa")
        xdotool("key r")
        wait_until("one ray a pixel", lambda: shows(left, LEFT) and shows(right, RIGHT))
        drag(1, (WIDTH // 2, 200), (120, 200))
        wait_until(
            "the divider moves, and the camera does not",
            lambda: shows(left, slice(0, 112)) and shows(right, slice(128, WIDTH)),
        )
        save("divider")

        right = floor("--filter bilinear")
        xdotool("key f v")
        wait_until("the next filter, alone", lambda: shows(right))
        enlarged = right[150:, 90:].repeat(4, 0).repeat(4, 1)
        xdotool("mousemove 120 200 sleep 0.25 key z z")
        wait_until("magnified about the pointer", lambda: shows(enlarged))
        save("magnified")
        levels = floor("--view mip-level")
        xdotool("key shift+z shift+z m")
        wait_until("mip levels", lambda: shows(levels))
        save("mip-levels")

        halton = render("checker-floor", "--sampler halton --spp 1 --filter bilinear")
        xdotool("key m n")
        wait_until("the next sampler", lambda: shows(halton))
        # The 33rd frame from a camera at rest is right only if all before it were gathered.
        scene = json.loads(CHECKER_FLOOR.read_text())
        scene["cameraData"]["keyframes"] = []
        Path("at-rest.json").write_text(json.dumps(scene))
        gathered = frame("at-rest.json", "--filter bilinear --temporal taa", 32)
        xdotool("key shift+n t")
        wait_until("a temporal method", lambda: shows(gathered))
        save("temporal")

        larger = floor("--filter ewa --size 640x480")
        xdotool(f"key t shift+f windowsize {window} 640 480")
        wait_until("a resize", lambda: shows(larger, slice(0, 640)))
        xdotool("key h")
        wait_until("the list of keys", lambda: not shows(larger, slice(0, 640)))
        save("keys")


def flight() -> None:
    flags = "--sampler grid --spp 1 --filter ewa"
    start = render("checker-floor", flags)
    Path("checker-floor-camera-1.json").write_text("the user's own")
    with viewer("checker-floor --filter ewa --still-spp 1"):
        wait_until("the scene's camera", lambda: shows(start))
        xdotool("keydown w keydown e sleep 0.3 keyup e keyup w")
        wait_until("the keys fly", lambda: not nearly_shows(start))
        saved("c", "checker-floor-camera-2.json")
        flown = render("checker-floor-camera-2.json", flags)
        wait_until("the saved camera is the one on screen", lambda: nearly_shows(flown))
        drag(1, (200, 200), (150, 220))
        wait_until("the mouse orbits", lambda: not nearly_shows(flown))
        saved("k", "checker-floor-flight-1.json")
        save("flown")

        (frames,) = map(int, re.findall(r"--frames (\d+)", log()))
        first, last = (frame("checker-floor-flight-1.json", flags, n) for n in (0, frames - 1))
        wait_until("the flight ends where the camera is", lambda: nearly_shows(last))
        xdotool("key Home")
        wait_until("and begins where it was", lambda: shows(start) and nearly_shows(first))
        xdotool("key space")
        wait_until("the animation plays", lambda: not nearly_shows(start))
    assert Path("checker-floor-camera-1.json").read_text() == "the user's own"


def changing_plugins() -> None:
    run(AALAB, "new-plugin", "mine", "--kind", "filter", "--lang", "c")
    source = Path("mine/mine.c").read_text()
    Path("built").mkdir()
    seen: list[Image] = []

    def build(statement: str, more: str = "") -> None:
        line = "batch->blue[i] = rgb[2];"
        assert line in source
        Path("mine/mine.c").write_text(source.replace(line, line + statement) + more)
        run(
            "cc",
            "-O1",
            "-shared",
            "-fPIC",
            "-pthread",
            "mine/mine.c",
            "-o",
            "built/libmine.so",
            "-lm",
        )

    def floor(name: str) -> Image:
        return render("checker-floor", f"--plugins built --sampler grid --spp 1 --filter {name}")

    def swaps(what: str, name: str, columns: slice) -> None:
        expected = floor(name)
        assert not any(np.array_equal(expected, old) for old in seen), f"{what}: nothing changed"
        seen.append(expected)
        wait_until(what, lambda: shows(expected, columns))

    def fails(what: str, reason: str) -> None:
        wait_until(what, lambda: reason in log() and "failed" in xdotool(f"getwindowname {window}"))

    build("")
    Path("built/tint.py").write_text(TINT.format("[0.0, 0.6, 0.0]"))
    with viewer("checker-floor --plugins built --filter tint,mine --still-spp 1") as window:
        swaps("a C filter", "mine", RIGHT)
        swaps("beside a Python one", "tint", LEFT)
        build("batch->red[i] = 1;")
        swaps("the rebuilt filter is swapped in", "mine", RIGHT)
        Path("built/tint.py").write_text(TINT.format("[0.0, 0.2, 0.9]"))
        swaps("so is the saved script", "tint", LEFT)
        save("swapped")

        build("*(volatile int *)0 = 0;")
        fails("a crash leaves the window up", "segmentation fault")
        Path("built/tint.py").write_text(TINT.format("[0.0, 0.2"))
        fails("so does a syntax error", "SyntaxError")
        save("failed")

        Path("built/tint.py").write_text(TINT.format("[0.9, 0.9, 0.0]"))
        build("batch->green[i] = 1;")
        swaps("the mended filter is back", "mine", RIGHT)
        swaps("and the mended script", "tint", LEFT)

    build("for (;;) {}")
    with viewer(
        "checker-floor --plugins built --filter ewa,mine --timeout 2 --still-spp 4"
    ) as window:
        fails("a hang leaves the window up", "gave no answer within 2 s")
        expected = render("checker-floor", "--sampler grid --spp 4 --filter ewa")
        wait_until("and the other side at work", lambda: shows(expected, LEFT))

    # A worker with a plugin's thread in it cannot be copied, as none can on Windows and macOS.
    build("", WITH_THREAD)
    Path("built/slow.py").write_text(SLOW)
    levels, expected = floor("mine --view mip-level"), floor("mine")
    refined = render("checker-floor", "--plugins built --sampler grid --spp 4 --filter mine")
    with viewer("checker-floor --plugins built --sampler slow,grid --filter mine --still-spp 4"):
        wait_until("a refinement that would take minutes", Path("refining").exists)
        wait_until("beside a quick one", lambda: shows(refined, RIGHT))
        xdotool("key Tab v")
        loads = Path("loads").read_text()
        xdotool("key r m")
        wait_until("is called off", lambda: shows(levels))
        assert Path("loads").read_text() == loads, "the filter was loaded again"
        xdotool("key m n")
        wait_until("such a worker takes another sampler", lambda: shows(expected))


def frame_rate_and_refusals() -> None:
    report = run(AALAB, "view", "fence", "--temporal", "none,taa", "--size=64x48", "--frames=5")
    assert report.startswith("5 frames at 64x48: "), report
    for display, arguments, expected in [
        ("", [], "there is no display"),
        (os.environ["DISPLAY"], ["--filter", "ewe"], "did you mean `ewa`"),
    ]:
        done = attempt(
            AALAB, "view", "checker-floor", *arguments, DISPLAY=display, WAYLAND_DISPLAY=""
        )
        assert done.returncode == 2 and expected in done.stderr, done


def main() -> None:
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    server = "Xvfb -displayfd 1 -screen 0 640x480x24 -fbdir . -nolisten tcp -noreset -nocursor"
    with (
        tempfile.TemporaryDirectory() as work,
        subprocess.Popen(server.split(), cwd=work, stdout=subprocess.PIPE, text=True) as xvfb,
    ):
        try:
            assert xvfb.stdout
            display = int(xvfb.stdout.readline())
            os.environ.update(DISPLAY=f":{display}", AALAB_CACHE=f"{work}/cache")
            os.chdir(work)
            methods_and_views()
            flight()
            changing_plugins()
            frame_rate_and_refusals()
        finally:
            xvfb.terminate()


main()
