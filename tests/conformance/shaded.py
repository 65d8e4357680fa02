"""The corpus's vertex shaders and one of ours, on inputs made from their interfaces.

Lavapipe is the reference. Each vertex is a point, and each varying goes to an attachment of its
own. The last attachment gets the position: the point's place within the pixel, its depth and its w.
A shader without attributes makes a triangle of its own.
"""
import functools
import json
import tempfile
from pathlib import Path

import numpy as np

from conformance import textured
from conformance.textured import block, resources
from conformance.words import (LOCATION, OP_ACCESS_CHAIN, OP_CAPABILITY, OP_DECORATE, OP_STORE,
                               OP_VARIABLE, OUTPUT, opcode, words_of)
from draw.geometry import DRAW
from draw.scene import SIDE, Scene, attachment, glsl, vertex_data
from tools import call, compile_glsl

TOLERANCE = 1e-4  # absolute, and relative to values above 1
SNAPPING = 2 ** -8  # of a pixel
VERTICES = 63  # odd, so that Haswell's last thread has one
WIDE_CAPABILITIES = {10, 11, 5347}  # doubles, 64-bit integers and physical addresses


def has_64_bits(module):
    return any(opcode(each) == OP_CAPABILITY and each[1] in WIDE_CAPABILITIES
               for each in words_of(module))


def width_of(variable):
    return int(variable["type"][-1]) if "vec" in variable["type"] else 1


def column(random, variable, integer):
    """Location 0 is the position in every sample. It stays away from the edges, where a wide point
    may or may not be clipped by its centre."""
    width, kind = width_of(variable), {"i": "SINT", "u": "UINT"}.get(variable["type"][0], "SFLOAT")
    values = random.uniform(0.05, 0.4, (VERTICES, 4))
    if variable["location"] == 0:
        values = random.uniform([-0.6, -0.6, -0.5, 0.9], [0.6, 0.6, 1, 1], values.shape)
    elif width == 1:  # some are sizes of points, whose least is up to the device
        values += 1
    if kind != "SFLOAT":
        values = np.full(values.shape, integer)
    channels = "".join(f"{name}32" for name in "RGBA"[:width])
    return f"{variable['location']}/{channels}_{kind}", values[:, :width]


def untouched_outputs(words):
    """Their locations."""
    outputs = {each[2] for each in words if opcode(each) == OP_VARIABLE and each[3] == OUTPUT}
    outputs -= {each[1] for each in words if opcode(each) == OP_STORE}
    outputs -= {each[3] for each in words if opcode(each) == OP_ACCESS_CHAIN}
    return {each[3] for each in words
            if opcode(each) == OP_DECORATE and each[1] in outputs and each[2] == LOCATION}


def varyings(interface):
    """The members of a block take one location each."""
    for each in interface.get("outputs", []):
        members = interface.get("types", {}).get(each["type"], {"members": [each]})["members"]
        yield from ({"location": each["location"] + k} | member for k, member in enumerate(members))


def partner(outputs, place):
    declarations, body = "", ""
    for k, each in enumerate(outputs):
        declarations += f"layout(location = {each['location']}) flat in {each['type']} v{k};"
        body += f"colours[{k}] = vec4(v{k}{', 0' * (4 - width_of(each))});"
    return glsl(f"{declarations} layout(location = 0) out vec4 colours[{len(outputs) + 1}];",
                f"{body} colours[{len(outputs)}] = vec4({place}, gl_FragCoord.zw);")


def scene(random, _, module, integer):
    """Every integer among the uniforms and the attributes is `integer`."""
    with tempfile.TemporaryDirectory() as folder:
        compiled = compile_glsl(module, Path(folder, "shader.vert"))
        interface = json.loads(call("spirv-cross", compiled, "--reflect"))
        undefined = untouched_outputs(words_of(compiled))
    outputs = [each for each in varyings(interface) if each["location"] not in undefined]
    buffers, commands = resources(random, interface, integer), ""
    for each in interface.get("push_constants", []):
        commands = f"push uint 0 {' '.join(map(str, block(random, interface, each, integer)[:32]))}"
    for location in range(len(outputs) + 1):
        snapping = SNAPPING * np.array([1, 1, 0, 0]) * (location == len(outputs))
        buffers |= attachment(np.zeros((SIDE, SIDE, 4)), location, tolerance=snapping)
    columns = [column(random, each, integer) for each in interface.get("inputs", [])]
    if not columns:
        return Scene({"vert": module, "frag": partner(outputs, "0, 0")}, buffers,
                     f"{commands}\n{DRAW}")
    return Scene({"vert": module, "frag": partner(outputs, "gl_PointCoord")}, buffers,
                 f"{commands}\ndraw arrays POINT_LIST 0 {VERTICES}", sections=vertex_data(*columns))


def with_messages(random, wave):
    """It writes its buffer, and its filtered results are as loose as a sampler's."""
    made = scene(random, wave, Path(__file__).with_name("messages.vert").read_text(), 1)
    made.buffers["7:0"].tolerance = textured.TOLERANCE
    cells = made.buffers["0:6.0"]
    cells.initial = cells.initial.view(np.float32)
    cells.expected = np.ma.array(cells.initial, mask=np.arange(cells.initial.size) >= 4 * VERTICES)
    return made


def suite(modules):
    return {"messages": with_messages} | {
        module.stem: functools.partial(scene, module=module, integer=1) for module in modules
        if module.parent.name == "vertex" and not has_64_bits(module)}
