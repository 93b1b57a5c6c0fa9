"""Pillow reading, resizing and writing a picture. It prints a line of JSON.

The time and the memory leave out those of starting Python.
"""

import json
import re
import sys
import time
from pathlib import Path

from PIL import Image


def peak_mb() -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def main(source: str, target: str, size: str) -> None:
    width, height = map(int, size.split("x"))
    Image.preinit()
    idle_mb, start = peak_mb(), time.process_time()
    Image.open(source).resize((width, height), Image.Resampling.LANCZOS).save(target)
    print(json.dumps({"cpu_s": time.process_time() - start, "peak_mb": peak_mb() - idle_mb}))


if __name__ == "__main__":
    main(*sys.argv[1:])
