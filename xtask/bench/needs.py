"""What the parts need installed, and how to tell whether it is."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache

from measure import PEERS

COMPILER = os.environ.get("CXX", "c++")


@dataclass(frozen=True)
class Need:
    name: str
    install: str
    probe: tuple[str, ...]
    # Finds the version in what the probe prints.
    pattern: str = r"(.+)"
    # The probe's standard input.
    source: str = ""


@cache
def version(need: Need) -> str | None:
    """None if it is not installed, or does not work."""
    try:
        probe = subprocess.run(
            need.probe, input=need.source, capture_output=True, text=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    found = re.search(need.pattern, probe.stdout + probe.stderr)
    return found[1].replace(" . ", ".") if found else None


def package(name: str) -> Need:
    code = f"import importlib.metadata as m; print(m.version({name!r}))"
    return Need(name, f"pip install {name}", (sys.executable, "-c", code))


FLIP = package("flip-evaluator")
MITSUBA = package("mitsuba")
NUMPY = package("numpy")
OPENEXR = package("OpenEXR")
PILLOW = package("pillow")
SCIKIT_IMAGE = package("scikit-image")
SCIPY = package("scipy")
POVRAY = Need("POV-Ray", "apt-get install povray", ("povray", "--version"), r"POV-Ray (\d[\d.]*\d)")
OPENIMAGEIO = Need(
    "OpenImageIO",
    "apt-get install g++ libopenimageio-dev",
    (COMPILER, "-E", "-P", "-x", "c++", "-include", "OpenImageIO/oiioversion.h", "-"),
    r"version (.+)",
    source="version OIIO_VERSION_MAJOR.OIIO_VERSION_MINOR.OIIO_VERSION_PATCH",
)
MESA = Need(
    "Mesa",
    "apt-get install libegl-dev libgl-dev libgl1-mesa-dri && pip install moderngl pillow",
    (sys.executable, "-B", str(PEERS / "mesa_peer.py")),
)
# Mitsuba's JIT aborts with LLVM 15.
LLVM = Need(
    "Mitsuba's LLVM",
    "apt-get install libllvm19, and if need be point DRJIT_LIBLLVM_PATH at libLLVM-19.so",
    (sys.executable, "-c", "import drjit; print(drjit.detail.llvm_version()[0])"),
    r"^(1[6-9]|[2-9]\d)$",
)
