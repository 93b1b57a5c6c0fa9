"""Mesa's llvmpipe, a texture unit compiled at run time, on the ground plane of `aalab bench filters`.

It prints a line of JSON for each filter, or with no texture its version.
"""

import json
import os
import sys
import time
from typing import Any

import moderngl
from PIL import Image

WIDTH, HEIGHT, PASSES, ANISOTROPY = 1024, 768, 8, 16
VERTEX = """#version 330
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);
}"""
FRAGMENT = """#version 330
uniform sampler2D image;
out vec4 colour;
void main() {
    float r = 1.0 / (gl_FragCoord.y + 32.0), x = gl_FragCoord.x - 512.0;
    vec2 uv = vec2(0.8 * x - 614.4, 0.6 * x + 819.2) * r;
    colour = %s;
}"""


def open_context() -> Any:
    # With no threads of its own, llvmpipe draws on the caller's.
    os.environ.update(LP_NUM_THREADS="0", LIBGL_ALWAYS_SOFTWARE="1", EGL_PLATFORM="surfaceless")
    settings: dict[str, Any] = {"backend": "egl"}
    context = moderngl.create_standalone_context(**settings)
    renderer = context.info["GL_RENDERER"]
    if "llvmpipe" not in renderer or context.max_anisotropy < ANISOTROPY:
        sys.exit(f"{renderer} is not an llvmpipe with anisotropic filtering")
    return context


def best_ns(context: Any, colour: str) -> float:
    program = context.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT % colour)
    triangle = context.vertex_array(program, [])
    times = []
    for _ in range(PASSES):
        start = time.process_time()
        triangle.render(vertices=3)
        context.finish()
        times.append(time.process_time() - start)
    return min(times) * 1e9 / (WIDTH * HEIGHT)


def time_filters(context: Any, path: str) -> None:
    source = Image.open(path).convert("RGBA")
    texture = context.texture(source.size, 4, source.tobytes())
    texture.build_mipmaps()
    texture.filter = (moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR)
    texture.use()
    context.simple_framebuffer((WIDTH, HEIGHT)).use()
    # Our filters are handed their coordinates, and draw nothing.
    without_lookup = best_ns(context, "vec4(uv, 0, 1)")
    for name, anisotropy in [("trilinear", 1), ("anisotropic", ANISOTROPY)]:
        texture.anisotropy = anisotropy
        ns = best_ns(context, "texture(image, uv)") - without_lookup
        print(json.dumps({"filter": name, "ns_per_lookup": ns}))


def main(paths: list[str]) -> None:
    context = open_context()
    if paths:
        time_filters(context, *paths)
    else:
        print(context.info["GL_VERSION"].split("Mesa ")[-1], context.info["GL_RENDERER"])


if __name__ == "__main__":
    main(sys.argv[1:])
