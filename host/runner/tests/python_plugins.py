"""Tests Python plugins through the program: python_plugins.py AALAB [unittest's arguments]."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
import venv
from pathlib import Path
from typing import Any

import numpy as np

AALAB = str(Path(sys.argv.pop(1)).resolve())
CACHE = tempfile.TemporaryDirectory()
ENVIRONMENT = {**os.environ, "AALAB_PYTHON": sys.executable, "AALAB_CACHE": CACHE.name}
RUN = "run checker-floor --size 32x24 --no-analysis --boards pairs --out out"

SAMPLER = """
import os, time
import numpy as np
import aalab
{top}
class Mine(aalab.Sampler):
    id = "{id}"
    def sample(self, samples):
        points = np.full((len(samples.number), 2), 0.5)
        is_render = self.width == 32
        {body}
        return points
"""


class Plugins(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def tearDown(self) -> None:
        """No process is left in the test's folder."""
        deadline = time.monotonic() + 5
        while left := [it for it in Path("/proc").glob("[0-9]*") if self.works_here(it)]:
            self.assertLess(time.monotonic(), deadline, left)
            time.sleep(0.05)

    def works_here(self, process: Path) -> bool:
        try:
            return (process / "cwd").readlink() == self.folder
        except OSError:
            return False

    def aalab(self, line: str, status: int = 0, **variables: str) -> str:
        done = subprocess.run(
            [AALAB, *line.split()],
            cwd=self.folder,
            env=ENVIRONMENT | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text))

    def sampler(self, body: str = "", top: str = "", name: str = "mine") -> None:
        self.write(f"{name}.py", SAMPLER.format(id=name, top=top, body=body))

    def points(self, rest: str = "") -> Any:
        return json.loads(self.aalab(f"points --plugins . --spp 1 --json mine{rest}"))

    def results(self) -> Any:
        return json.loads((self.folder / "out/results.json").read_text())

    def largest_difference(self, first: str, second: str) -> float:
        """Between two renders, in levels of 255."""
        for name, flags in enumerate([first, second]):
            self.aalab(f"render checker-floor --size 96x72 {flags} --out {name}.bmp")
        a, b = (np.fromfile(self.folder / f"{name}.bmp", np.uint8).astype(int) for name in (0, 1))
        return float(np.abs(a - b).max())

    def test_each_template_passes_its_checks(self) -> None:
        for kind in ["sampler", "filter", "kernel", "post", "temporal"]:
            with self.subTest(kind):
                self.aalab(f"new-plugin my-{kind} --kind {kind} --lang python")
                self.assertNotIn("skip", self.aalab(f"check my-{kind}/my-{kind}.py"))

    def test_bilinear_gives_the_bundled_picture_and_passes(self) -> None:
        self.aalab("new-plugin mine --kind filter --lang python")
        mine = "--plugins mine --filter mine"
        self.assertLessEqual(self.largest_difference(mine, "--filter bilinear"), 1)
        self.assertGreater(self.largest_difference(mine, "--filter nearest"), 1)
        self.aalab(f"{RUN} {mine} --sampler grid,sobol")
        verdicts = {plugin["name"]: plugin["verdict"] for plugin in self.results()["plugins"]}
        self.assertEqual(verdicts["mine"], "pass")

    def test_a_filter_has_the_host_resample_with_a_kernel_of_its_own_file(self) -> None:
        self.write(
            "mine.py",
            """
            import numpy as np, aalab
            class Tent(aalab.Kernel):
                id, radius = "tent", 1
                def evaluate(self, x): return np.maximum(1 - abs(x), 0)
            class Coarse(aalab.Filter):
                id = "coarse"
                mip_kernel = aalab.KernelName("tent")
                def prepare(self, texture): return texture.resample(23, 13, self.mip_kernel)
                def lookup(self, level, at): return level.fetch(at.u * 23, at.v * 13)
            """,
        )
        own = "--plugins mine.py --filter coarse"
        self.assertEqual(self.largest_difference(own, f"{own}:mip-kernel=triangle"), 0)
        self.assertGreater(self.largest_difference(own, f"{own}:mip-kernel=lanczos3"), 0)

    def test_an_adaptive_sampler_sees_colours_in_rounds(self) -> None:
        self.write(
            "mine.py",
            """
            import numpy as np, aalab
            class Mine(aalab.RegionSampler):
                id = "mine"
                def sample(self, region):
                    pixel = np.arange(region.width * region.height)
                    corner = np.stack([pixel % region.width, pixel // region.width], axis=1)
                    first = np.concatenate([corner + 0.125, corner + [0.875, 0.125]])
                    left, right = np.split((yield first), 2)
                    busy = pixel[abs(left - right).max(axis=1) > 0.1]
                    yield corner[busy] + 0.5
                    pixels = np.concatenate([pixel, pixel, busy])
                    return aalab.Weights(np.arange(len(pixels)), pixels, np.ones(len(pixels)))
            """,
        )
        self.assertEqual(self.points(), [[0.125, 0.125], [0.875, 0.125]])
        self.assertEqual(self.points(" --edge")[2], [0.5, 0.5])
        self.aalab("check mine.py")

    def test_parameters_arrive_checked_and_typed(self) -> None:
        self.write(
            "mine.py",
            """
            import numpy as np, aalab
            class Mine(aalab.Sampler):
                id = "mine"
                column = aalab.Integer(0, 0, 1)
                my_scale = aalab.Number(1, 0, 1)
                side = aalab.Choice(["a", "b"])
                table = aalab.File()
                def sample(self, samples):
                    x = float(self.table.split()[self.column]) * self.my_scale
                    return [[x, 1 - 1e-12 if self.side == "b" else 0]]
            """,
        )
        self.write("t", "0.25 0.75")
        self.assertEqual(self.points(":table=t"), [[0.25, 0]])
        self.assertEqual(self.points(":table=t:column=1:my-scale=.5:side=b"), [[0.375, 0.99999994]])
        self.assertIn("from 0 to 1", self.aalab("points --plugins . mine:column=2", 2))
        self.assertIn("mine:table=PATH", self.aalab("points --plugins . mine", 2))

    def test_the_cache_and_watch_follow_what_the_plugin_reads(self) -> None:
        top = "import near\nDATA = float(open('data').read())"
        self.sampler("from deep import late; points *= late.X * near.X * DATA", top)
        self.write("other.py", "class Script: open('ran', 'w')")
        self.write("p.txt", "0.5 0.5")
        files = {"near.py": "X = {}", "deep/late.py": "X = {}", "data": "{}"}
        for name, text in files.items():
            self.write(name, text.format(1))
        line = f"{RUN} --spp 1 --filter nearest --plugins . --sampler mine,point-set:file=p.txt"
        with subprocess.Popen(
            [AALAB, *line.split(), "--watch"],
            cwd=self.folder,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as watcher:

            def next_run() -> str:
                assert watcher.stdout
                lines = iter(watcher.stdout.readline, "")
                return "".join(it for it in iter(lambda: next(lines), WATCHING))

            try:
                self.assertIn("2 rendered", next_run())
                self.write("near.py", "X = = 1")
                self.assertIn("near.py, line 1", next_run())
                for name, text in {**files, "p.txt": "{} 0.25"}.items():
                    self.write(name, text.format(0.5))
                    self.assertIn("1 rendered, 1 cached", next_run(), name)
            finally:
                watcher.kill()
        self.assertEqual(self.points(), [[0.0625, 0.0625]])
        self.assertIn("0 rendered", self.aalab(line))
        self.assertFalse([*self.folder.glob("ran"), *self.folder.glob("**/__pycache__")])
        self.sampler("open('data').read()")
        self.assertIn("would not follow", self.aalab("points --plugins . mine", 1))

    def test_a_fault_fails_only_its_own_cells(self) -> None:
        bodies = {
            "raises": "1 / (not is_render)",
            "crashes": "is_render and os.abort()",
            "strays": "points += is_render",
            "misshapen": "points = points.T if is_render else points",
            "prints": "print(points.tolist() * 9); is_render and os.write(1, b'raw')",
        }
        for name, body in bodies.items():
            self.sampler(body, name=name)
        said = self.aalab(f"{RUN} --filter nearest --plugins . --sampler {','.join(bodies)}", 1)
        cells = {cell["sampler"]: cell for cell in self.results()["cells"]}
        self.assertEqual([name for name in cells if cells[name]["status"] == "ok"], ["prints"])
        for text in [said, cells["raises"]["log"]]:
            self.assertIn('raises.py", line 11, in sample', text)
            self.assertIn("1 / (not is_render)", text)
        self.assertIn('crashes.py", line 11', cells["crashes"]["log"])
        self.assertIn("outside [0, 1)", cells["strays"]["reason"])
        self.assertIn("not one of shape (2,", cells["misshapen"]["reason"])

    def test_a_generator_that_is_drawn_from_fails_the_checks(self) -> None:
        self.sampler("points = np.random.default_rng(1).random(points.shape)")
        self.assertIn("FAIL  does not depend on how batches", self.aalab("check mine.py", 1))

    def test_limits_cover_the_interpreter(self) -> None:
        self.sampler("time.sleep(99)")
        self.assertIn("no answer", self.aalab("points --plugins . mine --timeout 1", 1))
        self.sampler("kept = np.ones(20_000_000); time.sleep(99)")
        self.assertIn("of memory", self.aalab("points --plugins . mine --memory-limit 120", 1))

    def test_time_in_python_is_counted_and_one_interpreter_serves_every_filter(self) -> None:
        note = "print(os.getpid(), file=open('calls', 'a'))"
        self.sampler(f"is_render and (time.sleep(0.05), {note})")
        filters = "nearest,bilinear,bicubic"
        self.aalab(f"{RUN} --spp 1 --threads 1 --plugins . --sampler mine --filter {filters}")
        for cell in self.results()["cells"]:
            self.assertGreaterEqual(cell["time"]["sampler_s"], 0.045)
        self.assertEqual(len(set((self.folder / "calls").read_text().split()[:3])), 1)

    def test_a_python_without_numpy_is_named(self) -> None:
        self.sampler()
        venv.create(self.folder / "bare", symlinks=True)
        said = self.aalab("check mine.py", 1, AALAB_PYTHON="", VIRTUAL_ENV="bare")
        self.assertIn("bare/bin/python (from VIRTUAL_ENV) has no NumPy", said)

    def test_point_files_as_numpy_and_scipy_write_them(self) -> None:
        from scipy.stats import qmc  # type: ignore[import-untyped]

        sobol = qmc.Sobol(5, seed=1).random(8)
        np.savetxt(self.folder / "a.txt", sobol, header="five dimensions")
        np.savetxt(self.folder / "b.csv", sobol, delimiter=",", header="a,b,c,d,e", comments="")
        np.save(self.folder / "c.npy", np.asfortranarray(sobol.astype(">f4")))
        with open(self.folder / "d.npy", "wb") as file:
            np.lib.format.write_array(file, np.asfortranarray([sobol, sobol]), version=(3, 0))
        for name in ["a.txt", "b.csv", "c.npy", "d.npy"]:
            found = self.aalab(f"points point-set:decorrelate=none:file={name} --pair 1 --json")
            np.testing.assert_allclose(json.loads(found), sobol[:4, 2:4], atol=1e-7)


WATCHING = "Watching the scenes and plugins; Ctrl-C ends it\n"

if __name__ == "__main__":
    with CACHE:
        unittest.main()
