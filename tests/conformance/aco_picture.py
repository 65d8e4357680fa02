"""Draws with ACO's fragment code, unchanged, behind our vertex shader, on our simulator.

ACO's code was written for the hardware, so a right picture vouches for the simulator's inputs,
parameters, quads and exports, and for how our vertex shader leaves its varyings.
"""
import ctypes
import tempfile
from ctypes import c_bool, c_char_p, c_float, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

import numpy as np

import aco
from dispatch import summarise
from tools import LATHE, Failure, call, translate

TARGETS, SIDE, STRIP, RGBA32 = ("gfx1030", "gfx1100", "gfx1200"), 16, 4, 109
FLAT_SHADE, KILL_ENABLE, WAVE32, FOUR_WORDS = 1 << 10, 1 << 6, 1 << 15, 9

# A wall that covers the screen, with its right side four times as far away as its left.
VERTEX = """#version 450
layout(location = 0) out vec2 place;
layout(location = 1) flat out float number;
void main() {
    place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    number = gl_VertexIndex + 1;
    gl_Position = vec4(2 * place - 1, 0, 1) * (1 + 3 * place.x);
}"""
FRAGMENT = """#version 450
layout(location = 0) in vec2 place;
layout(location = 1) flat in float number;
layout(location = 0) out vec4 colour;
void main() {
    float change = dFdxFine(place.x);
    if (gl_FragCoord.x < 3)
        discard;
    colour = vec4(place.y, change, gl_FragCoord.w, gl_FrontFacing ? number : -number);
}"""
OBJECT = """
.globl main
.p2align 8
main: .incbin "{code}"
.amdgpu_pal_metadata
amdpal.pipelines:
- .hardware_stages: {{.ps: {{.entry_point: main, .vgpr_count: {vgprs}, .sgpr_count: 106,
                             .wavefront_size: {wave}, .scratch_memory_size: 0}}}}
  .registers: {registers}
.end_amdgpu_pal_metadata
"""


class Stage(ctypes.Structure):
    _fields_ = [("object", c_char_p), ("object_size", c_size_t), ("arguments", c_char_p),
                ("argument_size", c_size_t)]


class Target(ctypes.Structure):
    _fields_ = [("address", c_uint64), ("format", c_uint32), ("row_pitch", c_uint32),
                ("sample_pitch", c_uint64), ("blends", c_bool), ("blend_state", c_uint32 * 7)]


class Draw(ctypes.Structure):
    _fields_ = [("vertex", Stage), ("fragment", Stage), ("topology", c_uint32), ("count", c_uint32),
                ("indices", c_void_p), ("numbering", c_uint32 * 5), ("width", c_uint32),
                ("height", c_uint32), ("samples", c_uint32), ("viewport", c_float * 6),
                ("culling", c_uint32 * 2), ("colors", Target * 8), ("blend_constants", c_float * 4),
                ("depth", c_uint64 * 4), ("max_steps", c_uint64)]


def expected_picture():
    y, x = (np.mgrid[:SIDE, :SIDE] + 0.5) / SIDE
    over_w = 1 - x + x / 4
    across = x / 4 / over_w
    # Each triangle interpolates its corners' y over w.
    down = np.where(x + y < 1, y, y / 4 + 3 * (1 - x) / 4) / over_w
    change = (across[:, 1::2] - across[:, ::2]).repeat(2, 1)
    picture = np.stack([down, change, over_w, np.where(x + y < 1, -1, -2)], -1)
    picture[:, :3] = 0
    return picture


def registers_for(binary, target, wave):
    """What RADV sets: its own values where its binary has them."""
    enables, addresses = binary.pixel_inputs
    common = {0x2c0a: binary.rsrc1, 0x2c0b: binary.rsrc2}
    if target == "gfx1200":
        return common | {0xa197: enables, 0xa198: addresses, 0xa190: WAVE32 * (wave == 32),
                         0x2c31: 2 << 11, 0xa19a: 1 | FLAT_SHADE, 0xa195: FOUR_WORDS, 0xa215: 15,
                         0xa01b: KILL_ENABLE}
    return common | {0xa1b3: enables, 0xa1b4: addresses, 0xa1b6: 2 | WAVE32 * (wave == 32),
                     0xa192: 1 | FLAT_SHADE, 0xa1c5: FOUR_WORDS, 0xa08f: 15, 0xa203: KILL_ENABLE}


def build_fragment(folder, target, wave):
    call(LATHE.with_name("peer"), "binary", target, wave, folder / "frag.spv", folder / "cache")
    binary = aco.Binary((folder / "cache").read_bytes())
    (folder / "aco.code").write_bytes(binary.code)
    text = OBJECT.format(code=folder / "aco.code", vgprs=binary.vgprs, wave=wave,
                         registers=registers_for(binary, target, wave))
    return aco.link(text, "amdpal", target, folder)


def draw(vertex, fragment, prepare=None):
    """`prepare` gets the draw, and a function that gives an array a place on the device."""
    library, picture = aco.library(), np.zeros((SIDE, SIDE, 4), np.float32)
    simulator = library.lathe_simulator_create()
    placed = []

    def place(array):
        placed.append(array)
        return library.lathe_simulator_map(simulator, array.ctypes.data, array.nbytes)

    try:
        state = Draw(Stage(vertex, len(vertex)), Stage(fragment, len(fragment)), STRIP, 4,
                     width=SIDE, height=SIDE)
        state.colors[0] = Target(place(picture), RGBA32)
        if prepare:
            prepare(state, place)
        if not library.lathe_simulator_draw(simulator, ctypes.byref(state), None):
            raise Failure(library.lathe_simulator_error(simulator).decode())
    finally:
        library.lathe_simulator_destroy(simulator)
    return picture


def check(folder, target, wave):
    try:
        call(LATHE, "compile", "-t", target, "-o", folder / "vert.co", folder / "vert.spv")
        picture = draw((folder / "vert.co").read_bytes(), build_fragment(folder, target, wave))
    except Failure as failure:
        return 1, [f"{target}, wave{wave}: {failure}"]
    wrong = np.argwhere(~np.isclose(picture, expected_picture(), atol=1e-5))
    return 1, [f"{target}, wave{wave}: pixel {x}, {y} is {picture[y, x]}" for y, x, _ in wrong[:1]]


def run(_):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for stage, text in (("vert", VERTEX), ("frag", FRAGMENT)):
            (folder / f"{stage}.spv").write_bytes(translate(text, stage, vulkan_minor=0))
        return summarise("ACO's fragment code",
                         [check(folder, target, wave) for target in TARGETS for wave in (32, 64)])
