"""Runs aalab beside its peers and prints ratios. `cargo xtask bench` starts it."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import filters
import meshes
import renderers
import scaling
import transport
from measure import Bench, Line

Part = Callable[[Bench], Iterator[Line]]

NEED_PEERS: dict[str, Part] = {
    "povray": renderers.povray,
    "mitsuba": renderers.mitsuba,
    "filters": filters.openimageio,
    "cell": renderers.matrix_cell,
}
STANDALONE: dict[str, Part] = {
    "agreement": transport.agreement,
    "path": transport.equal_error,
    "meshes": meshes.mitsuba,
    "shadows": meshes.shadow_maps,
    "threads": scaling.threads,
    "growth": scaling.growth,
    "default": scaling.default_run,
}


def main() -> int:
    parts = NEED_PEERS | STANDALONE
    parser = argparse.ArgumentParser(prog="cargo xtask bench")
    parser.add_argument("--aalab", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "peers",
        type=Path,
        nargs="?",
        help="the folder of the peers' scripts, with the course's data in ../cs1230 beside it",
    )
    parser.add_argument("--only", metavar="LIST", help="some of: " + ", ".join(parts))
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many counts")
    arguments = parser.parse_args()
    names = list(parts if arguments.peers else STANDALONE)
    if arguments.only:
        names = arguments.only.split(",")
    for name in names:
        if name not in parts:
            parser.error(f"there is no part {name!r}")
        if name in NEED_PEERS and not arguments.peers:
            parser.error(f"{name} needs the peers' folder")
    if arguments.peers and not (arguments.peers / "povray_peer.py").is_file():
        parser.error(f"{arguments.peers} has no povray_peer.py")
    if not arguments.peers and not arguments.only:
        print(
            "With no peers' folder, these are left out: " + ", ".join(NEED_PEERS), file=sys.stderr
        )

    print("| Work | Measured | Result | Goal | |\n|---|---|---|---|---|", flush=True)
    is_wrong = False
    with tempfile.TemporaryDirectory() as scratch:
        peers = (arguments.peers or Path()).resolve()
        bench = Bench(arguments.aalab, peers, Path(scratch), max(arguments.repeats, 1))
        for name in names:
            for line in parts[name](bench):
                print(line, flush=True)
                # A slow machine is no fault, but a wrong picture is.
                is_wrong |= name == "agreement" and not line.holds
    return int(is_wrong)


if __name__ == "__main__":
    sys.exit(main())
