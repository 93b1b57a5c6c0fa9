"""Turns each call of aalab.h into one on a plugin's class, and its result back into flat arrays.

Only shapes are checked here. aalab checks the values, as it does those of a library.
"""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from _aalab_describe import MisuseError, names, parameters
from _aalab_wire import Header

import aalab
from aalab import Floats

# The object that the call creates, if any, with the reply's header and block.
Result = tuple[Any, Header, bytes]

WRAPS: list[aalab.Wrap] = ["repeat", "clamp", "mirror"]
BELOW_ONE = np.nextafter(np.float32(1), np.float32(0))


def rows(block: bytes, count: int) -> Floats:
    """A batch's arrays, in doubles so that arithmetic on a huge input does not overflow."""
    return np.frombuffer(block, np.float32).astype(np.float64).reshape(count, -1)


def checked(value: Any, what: str, *shapes: tuple[int, ...]) -> Any:
    """`value` as an array of one of these shapes, in which -1 is any length."""
    array = np.asarray(value)
    if array.dtype.kind in "fiub":
        if array.shape in shapes or (-1, *array.shape[1:]) in shapes and array.ndim:
            return array
        found = f"one of shape {array.shape}"
    else:
        found = f"one of {array.dtype}" if array.ndim else repr(value)[:40]
    wanted = str(shapes[0]).replace("-1", "n")
    raise MisuseError(f"{what} must be an array of real numbers of shape {wanted}, not {found}")


def planar(array: Any) -> bytes:
    """One array after another for each index of the last axis, in single precision."""
    return bytes(array.transpose(-1, *range(array.ndim - 1)).astype(np.float32).tobytes())


def number_of(word: str, what: str, words: list[str]) -> int:
    if word not in words:
        raise MisuseError(f"{what} must be one of {', '.join(words)}, not {word!r}")
    return words.index(word)


def whole(plugin: Any, name: str) -> int:
    value = getattr(plugin, name)
    if not (isinstance(value, (int, np.integer)) and 0 <= value <= aalab.ALL_PAIRS):
        raise MisuseError(f"`{name}` must be a whole number from 0 up, not {value!r}")
    return operator.index(value)


def create(kind: type[aalab.Plugin], request: Header, block: bytes) -> Result:
    plugin, start = kind.__new__(kind), 0
    # The lists are as long as each other, since both come from the class.
    for index, (name, parameter) in enumerate(parameters(kind).items()):
        number, text, length = request["arguments"][index]
        value: Any = text
        if isinstance(parameter, aalab.File):
            if not text:
                example = f"{kind.id}:{name.replace('_', '-')}=PATH"
                raise aalab.Unsupported(f"it needs a file, as in {example}")
            value, start = block[start : start + length], start + length
        elif isinstance(parameter, (aalab.Integer, aalab.Number)):
            value = int(number) if isinstance(parameter, aalab.Integer) else float(number)
        setattr(plugin, name, value)
    vars(plugin).update(request["settings"] or {})
    kind.__init__(plugin)
    return plugin, instance(plugin), b""


def instance(plugin: aalab.Plugin) -> Header:
    """The fields of the plugin's aalab_*_instance. A float goes as text, since it may be NaN."""
    fields: Header = {}
    if isinstance(plugin, aalab.AnySampler):
        fields.update(spp=whole(plugin, "spp"))
    if isinstance(plugin, aalab.Sampler):
        fields.update(pairs=whole(plugin, "pairs"), flags=int(bool(plugin.shades_per_primitive)))
    if isinstance(plugin, aalab.Filter):
        fields.update(flags=bool(plugin.ignores_footprint) + 2 * bool(plugin.wants_random))
    if isinstance(plugin, aalab.Kernel):
        if not hasattr(plugin, "radius"):
            raise MisuseError("a kernel needs a `radius`")
        fields.update(radius=str(float(plugin.radius)))
    if isinstance(plugin, aalab.FramePlugin):
        stage = number_of(plugin.stage, "`stage`", ["radiance", "display"])
        fields.update(stage=stage, planes=names(plugin.planes))
    if isinstance(plugin, aalab.Post):
        effects = set(filter(None, names(plugin.stands_in_for).split(",")))
        known = ["depth-of-field", "motion-blur"]
        fields.update(flags=sum(1 << number_of(it, "`stands_in_for`", known) for it in effects))
    if isinstance(plugin, aalab.Temporal):
        channels = whole(plugin, "history_channels")
        fields.update(history_channels=channels, mip_bias=str(float(plugin.mip_bias)))
    return fields


def sample(sampler: aalab.Sampler, request: Header, block: bytes) -> Result:
    x, y, number = np.frombuffer(block, np.int32).astype(np.int64).reshape(3, -1)
    result = sampler.sample(aalab.Samples(request["pair"], x, y, number))
    points = checked(result, "the result", (len(x), 2))
    # A double just below 1 would round up to it.
    return None, {}, planar(np.where(points < 1, np.minimum(points, BELOW_ONE), points))


class Progress:
    """One region's generator, whose rounds and weights are cut to the size of aalab's buffers."""

    def __init__(self, rounds: aalab.Rounds) -> None:
        if not inspect.isgenerator(rounds):
            raise MisuseError("`sample` must be a generator: `colours = yield positions`")
        self.rounds = rounds
        self.positions: Floats = np.empty((0, 2))
        """What is left of this round."""
        self.colours: list[Floats] | None = None
        """What has come of it so far. It is `None` before the first round."""
        self.weights: list[Any] | None = None

    def next_round(self) -> None:
        colours: Any = None if self.colours is None else np.concatenate(self.colours)
        try:
            positions = self.rounds.send(colours)
        except StopIteration as end:
            if not isinstance(end.value, tuple) or len(end.value) != 3:
                raise MisuseError("`sample` must end with `return aalab.Weights(...)`") from None
            weight = checked(end.value[2], "`weight`", (-1,)).astype(np.float32)
            self.weights = [indices(end.value[0], "`sample`", len(weight))]
            self.weights += [indices(end.value[1], "`pixel`", len(weight)), weight]
        else:
            self.positions = checked(positions, "what `sample` yields", (-1, 2))
            self.colours = [np.empty((0, 3))]


def indices(value: Any, what: str, count: int) -> Any:
    array = checked(value, what, (count,))
    if not ((array >= 0) & (array < aalab.ALL_PAIRS) & (array == np.floor(array))).all():
        raise MisuseError(f"{what} must hold whole numbers from 0 up")
    return array.astype(np.uint32)


def begin(sampler: aalab.RegionSampler, request: Header, block: bytes) -> Result:
    return Progress(sampler.sample(aalab.Region(*request["region"]))), {}, b""


def request_positions(progress: Progress, request: Header, block: bytes) -> Result:
    while progress.weights is None and not len(progress.positions):
        progress.next_round()
    part = progress.positions[: request["capacity"]]
    progress.positions = progress.positions[len(part) :]
    return None, {"count": len(part)}, planar(part)


def deliver(progress: Progress, request: Header, block: bytes) -> Result:
    assert progress.colours is not None
    progress.colours.append(rows(block, 3).T)
    return None, {}, b""


def weights(progress: Progress, request: Header, block: bytes) -> Result:
    assert progress.weights is not None
    parts = [array[: request["capacity"]] for array in progress.weights]
    progress.weights = [array[request["capacity"] :] for array in progress.weights]
    return None, {"count": len(parts[0])}, b"".join(part.tobytes() for part in parts)


def prepare(
    plugin: aalab.Filter, request: Header, block: bytes, ask: Callable[[Header], bytes]
) -> Result:
    is_preparing = True

    def texels(block: bytes, width: int, height: int) -> Floats:
        return np.frombuffer(block, np.float32).reshape(height, width, 4).copy()

    def resample(width: int, height: int, kernel: str, edges: str, precision: str) -> Floats:
        if not is_preparing:
            raise MisuseError("a texture can be resampled only during `prepare`")
        if not (min(width, height) >= 1 and width * height <= 1 << 28):
            raise MisuseError(f"cannot resample to {width}x{height} texels")
        wanted = {
            "width": operator.index(width),
            "height": operator.index(height),
            "kernel": str(kernel),
            "edges": number_of(edges, "`edges`", ["wrap", "drop"]),
            "precision": number_of(precision, "`precision`", ["float", "bytes"]),
        }
        return texels(ask({"resample": wanted}), width, height)

    wrap = WRAPS[request["wrap_u"]], WRAPS[request["wrap_v"]]
    texture = aalab.Texture(texels(block, request["width"], request["height"]), wrap, resample)
    try:
        prepared = plugin.prepare(texture)
    finally:
        is_preparing = False
    return (plugin, prepared), {"memory_bytes": memory_bytes(prepared, set())}, b""


def memory_bytes(value: Any, seen: set[int], depth: int = 4) -> int:
    """The size of the arrays in a value, in its lists and in its attributes."""
    if id(value) in seen or depth < 0:
        return 0
    seen.add(id(value))
    if isinstance(size := getattr(value, "nbytes", None), int):
        return size
    if not isinstance(value, (list, tuple)):
        value = (value if isinstance(value, dict) else getattr(value, "__dict__", {})).values()
    return sum(memory_bytes(part, seen, depth - 1) for part in value)


def lookup(texture: tuple[aalab.Filter, Any], request: Header, block: bytes) -> Result:
    plugin, prepared = texture
    arrays = [*rows(block, request["arrays"]), np.empty(0), np.empty(0)]
    count = len(arrays[0])
    result = plugin.lookup(prepared, aalab.Lookups(*arrays[:8]))
    return (None, {}, planar(checked(result, "the result", (count, 3), (count, 4))[:, :3]))


def evaluate(kernel: aalab.Kernel, request: Header, block: bytes) -> Result:
    x = rows(block, 1)[0]
    return None, {}, planar(checked(kernel.evaluate(x), "the result", x.shape)[:, None])


def frame_of(request: Header, block: bytes) -> tuple[aalab.Frame, Floats]:
    """The frame, and the channels that follow its planes in the block."""
    fields = request["frame"]
    channels = np.frombuffer(block, np.float32).reshape(-1, fields["height"], fields["width"])
    planes = {}
    for name, count in request["planes"]:
        plane = channels[0] if count == 1 else channels[:count].transpose(1, 2, 0)
        planes[name], channels = plane.copy(), channels[count:]
    return aalab.Frame(planes, **fields), channels.transpose(1, 2, 0).copy()


def apply(post: aalab.Post, request: Header, block: bytes) -> Result:
    frame, _ = frame_of(request, block)
    shape = (frame.height, frame.width, 3)
    return None, {}, planar(checked(post.apply(frame), "the result", shape))


def jitter(method: aalab.Temporal, request: Header, block: bytes) -> Result:
    return (None, {}, planar(checked(method.jitter(request["number"]), "the result", (2,))))


def resolve(method: aalab.Temporal, request: Header, block: bytes) -> Result:
    frame, history = frame_of(request, block)
    number, age, x, y, channels = request["moment"]
    result = method.resolve(frame, aalab.Moment(number, age, (x, y), history if age else None))
    if not isinstance(result, tuple) or len(result) != 2:
        raise MisuseError("the result must be a pair: the colour and the next history")
    colour = checked(result[0], "the colour", (frame.height, frame.width, 3))
    history = checked(result[1], "the history", (frame.height, frame.width, channels))
    return None, {}, planar(colour) + planar(history)
