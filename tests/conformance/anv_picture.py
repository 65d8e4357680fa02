"""Draws with the vertex and fragment code of Mesa's ANV, unchanged, on our simulator.

That code was written for the hardware, so a right picture vouches for the simulator's payloads, its
URB and its render target writes. The commands are spelt from Intel's manuals, as ANV sets them.
"""
import struct
import tempfile
from pathlib import Path

import numpy as np

from conformance.aco_picture import FRAGMENT, SIDE, draw, expected_picture
from dispatch import summarise
from tools import PEER, Failure, call, translate

VERTEX = """#version 450
layout(location = 0) in vec2 corner;
layout(push_constant) uniform Pushed { float far, first; };
layout(location = 0) out vec2 place;
layout(location = 1) flat out float number;
void main() {
    place = corner;
    number = gl_VertexIndex + first;
    gl_Position = vec4(2 * place - 1, 0, 1) * (1 + far * place.x);
    gl_ClipDistance[0] = 0.75 * gl_Position.w - gl_Position.y;
}"""
DEPTH_AND_MASK = """#version 450
layout(location = 0) out vec4 colour;
void main() {
    colour = gl_FragCoord;
    gl_FragDepth = gl_FragCoord.y / 16;
    gl_SampleMask[0] = int(gl_FragCoord.x) & gl_SampleMaskIn[0];
}"""
TWO_SOURCES = """#version 450
layout(location = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 factor;
void main() {
    colour = gl_FragCoord.xyxy;
    factor = vec4(0.5, 0.25, gl_FragCoord.yx / 16);
}"""
OBJECT = """
.section .lathe.stage, ""
.long 1, 120, 0, 16, 0, 0, 0b110111, 0, 0, 1
.zero 48
.section .lathe.commands, ""
.long {commands}
.text
.incbin "{code}"
"""
EM_INTELGT, SENDC, UNCLIPPED_ROWS = 205, 50, 14
D32, LESS, SOURCE_1 = 126, 1, 15
KILLS, WRITES_MASK, WRITES_DEPTH = 1 << 28, 1 << 29, 1 << 26
READS_DEPTH_AND_W, READS_COVERAGE, HAS_ATTRIBUTES = 3 << 23, 1, 1 << 8


def command(opcode, length, **dwords):
    header = 0x78000000 | opcode << 16 | length - 2
    return [header] + [dwords.get(f"d{index}", 0) for index in range(1, length)]


def vertex_commands():
    """The second element has the base vertex in x, and the vertex's id in z."""
    valid, two_floats = 1 << 25, 133 << 16
    return (command(0x09, 5, d1=valid | two_floats, d2=0x11230000, d3=valid, d4=0x22220000)
            + command(0x4a, 2, d1=1 << 15 | 2 << 13 | 1) + command(0x56, 3, d1=1 << 15 | 1)
            + command(0x30, 2, d1=1 << 16) + command(0x15, 11, d1=1)
            + command(0x10, 9, d6=2 << 20 | 1 << 11, d7=5, d8=1 << 8))


def fragment_commands(width, extra):
    varyings = 2 * bool(extra & HAS_ATTRIBUTES)
    values = varyings + (extra & (READS_DEPTH_AND_W | READS_COVERAGE)).bit_count()
    start = 1 + -(-width // 16) + values * width // 8
    return (command(0x1f, 6, d1=3 << 28 | varyings << 22 | 1 << 11 | 2 << 5, d3=2, d4=15)
            + command(0x14, 2, d1=bool(varyings) << 11)
            + command(0x20, 12, d3=1 << 30, d6=width // 8, d7=start << 16)
            + command(0x4f, 2, d1=1 << 31 | extra))


def wrap(code, commands, folder):
    (folder / "stage.s").write_text(OBJECT.format(code=code, commands=str(commands)[1:-1]))
    call("llvm-mc-22", "-triple=x86_64", "-filetype=obj", folder / "stage.s", "-o", folder / "o")
    elf = bytearray((folder / "o").read_bytes())
    struct.pack_into("<H", elf, 18, EM_INTELGT)
    return bytes(elf)


def width_of(code):
    """Of a fragment shader, from its last instruction, which a compact nop may follow. A vertex
    shader, which the peer links with some fragment shader, gives 0."""
    last = code[:-8] if code[-8] == 0x60 and code[-5] == 0x20 else code
    if last[-16] != SENDC:
        return 0
    return (1 << (last[-14] & 7)) + 4 * (last[-14] >> 3 & 7)


def compile_with_anv(folder, name, text):
    """The files of ANV's code, by width."""
    (folder / "stage.spv").write_bytes(translate(text, Path(name).suffix[1:], vulkan_minor=0))
    dump = Path(tempfile.mkdtemp(dir=folder))
    call("env", "INTEL_DEBUG=do32", f"INTEL_SHADER_BIN_DUMP_PATH={dump}", PEER, "binary", "tgl", 0,
         folder / "stage.spv", folder / "cache")
    return {width_of(file.read_bytes()): file for file in dump.iterdir()}


def cases():
    """Each is a shader, its widths, its bits of 3DSTATE_PS_EXTRA, more state and the picture."""
    y, x = np.mgrid[:SIDE, :SIDE] + 0.5
    masked = np.stack([x, y, 0 * x, 1 - 0.75 * x / SIDE], -1) * (x % 2 > 1)[..., None]
    blended = np.stack([x / 2, y / 4, x * y / 16, x * y / 16], -1)

    def test_depth(state, place):
        state.depth[:] = place(np.full((SIDE, SIDE), 0.5, np.float32)), D32, 0, LESS

    def blend(state, _):
        state.colors[0].blends = True
        state.colors[0].blend_state[:6] = SOURCE_1, 0, 0, SOURCE_1, 0, 0

    return {
        "wall": (FRAGMENT, (8, 16, 32), KILLS | READS_DEPTH_AND_W | HAS_ATTRIBUTES, None,
                 expected_picture()),
        "depth": (DEPTH_AND_MASK, (8, 16, 32),
                  WRITES_MASK | WRITES_DEPTH | READS_DEPTH_AND_W | READS_COVERAGE, test_depth,
                  masked * (y < 8)[..., None]),
        "dual": (TWO_SOURCES, (8,), READS_DEPTH_AND_W, blend, blended)}


def check(title, vertex, fragment, more_state, expected):
    def prepare(state, place):
        corners = np.float32([0, 0, 1, 0, 0, 1, 1, 1])
        arguments = struct.pack("<2f8xQI4x", 3, 1, place(corners) | 8 << 48, 4)
        state.vertex.arguments, state.vertex.argument_size = arguments, len(arguments)
        if more_state:
            more_state(state, place)

    try:
        picture = draw(vertex, fragment, prepare)
    except Failure as failure:
        return 1, [f"{title}: {failure}"]
    expected[UNCLIPPED_ROWS:] = 0
    wrong = np.argwhere(~np.isclose(picture, expected, atol=1e-5))
    return 1, [f"{title}: pixel {x}, {y} is {picture[y, x]}" for y, x, _ in wrong[:1]]


def run(_):
    results = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        vertex = wrap(compile_with_anv(folder, "wall.vert", VERTEX)[0], vertex_commands(), folder)
        for name, (text, widths, extra, more_state, expected) in cases().items():
            code = compile_with_anv(folder, f"{name}.frag", text)
            for width in widths:
                fragment = wrap(code[width], fragment_commands(width, extra), folder)
                results += [check(f"{name}, SIMD{width}", vertex, fragment, more_state, expected)]
    return summarise("ANV's graphics code", results)
