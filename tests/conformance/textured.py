"""The corpus's fragment and compute shaders that use images, on inputs made from their interfaces.

These cases have no reference but lavapipe. Vulkan lets samplers approximate the level of detail, so
textures are smooth, and a result may also differ by as much as a bias of LOD_FREEDOM changes it.
"""
import functools
import json
import re
import struct
from dataclasses import replace

import numpy as np

from conformance.words import (BUILT_IN, FUNCTION, OP_ACCESS_CHAIN, OP_CAPABILITY, OP_DECORATE,
                               OP_LOAD, OP_SPARSE_FETCH, OP_STORE, OP_UNDEF, OP_VARIABLE, OUTPUT,
                               opcode, words_of)
from dispatch import Buffer
from draw.geometry import DRAW, Triangle, vertex_shader
from draw.sampler import KINDS, Kind
from draw.scene import FLOATS, SIDE, Image, Scene, attachment
from tools import call

TOLERANCE = 0.005  # absolute, and relative to values above 1
LOD_FREEDOM = 0.5  # Vulkan's bounds on the scale factor are further apart than the root of 2
TEXTURE_SIDE, LEVELS, LAYERS, UNSIZED_LENGTH = 64, 4, 4, 4
BLOCK_BYTES = 1 << 14
TEXTURES = ["textures", "separate_images", "subpass_inputs"]
MIN_LOD, POINT_COORD = 42, 16
PLAIN_DERIVATIVES = (207, 208, 209)
STORAGE_FORMATS = {"rgba8": ("R8G8B8A8_UNORM", np.uint8, 255), "rgba32f": (FLOATS, np.float32, 1),
                   "r32ui": ("R32_UINT", np.uint32, 0)}


def waves(random, shape, levels=1):
    """By layer and then by any other axes. The waves repeat with the image; each level is a little
    brighter than the last."""
    phases = random.random((len(shape) - 1, shape[0], *[1] * (len(shape) - 1), 4))
    made = []
    for level in range(levels):
        sides = [side >> level for side in shape[1:]]
        axes = np.meshgrid(*((np.arange(side) + 0.5) / side for side in sides), indexing="ij")
        sines = [np.sin(2 * np.pi * (axis[..., None] + phase)) for axis, phase in zip(axes, phases)]
        made.append((0.55 + 0.3 * np.mean(sines, 0) + 0.01 * level).ravel())
    return np.concatenate(made)


def texture(random, type):
    name = re.sub("^(sampler|texture|subpassInput)", "", type)
    if "MS" in name or type.startswith("subpass"):
        samples = 4 if "MS" in name else 1
        return Image(random.uniform(0.2, 1, (SIDE, SIDE, samples, 4)).astype(np.float32),
                     fields=f"format {FLOATS} size {SIDE} {SIDE} samples {samples}")
    like = KINDS[name]
    kind = Kind(name, (TEXTURE_SIDE // (4 if name == "3D" else 1),) * len(like.size),
                (6 if like.is_cube else 1) * (LAYERS if like.is_array else 1))
    return Image(waves(random, kind.shape(), LEVELS).astype(np.float32),
                 fields=f"{kind.fields()} levels {LEVELS}")


def storage_image(random, declared):
    format, dtype, one = STORAGE_FORMATS[declared.get("format", "rgba32f")]
    texels = (waves(random, (1, 32, 32)) * one).astype(dtype)[:None if one else 32 * 32]
    return Image(texels, texels, int(dtype == np.uint8), fields=f"format {format} size 32 32")


def fill(random, types, member, data, offset, integer):
    """Floats are moderate and positive, and matrices are near the identity."""
    offset += member.get("offset", 0)
    if "_MatrixStorage" in types.get(member["type"], {}).get("name", ""):  # Slang's
        member = member | {"type": "mat4", "matrix_stride": 16}
    shape = re.fullmatch(r"(.*?)(?:(vec|mat)(\d)(?:x(\d))?)?", member["type"])
    for element in range(int(np.prod(member.get("array", [1]))) or UNSIZED_LENGTH):
        start = offset + element * member.get("array_stride", 0)
        if member["type"] in types:
            for inner in types[member["type"]]["members"]:
                fill(random, types, inner, data, start, integer)
        elif shape[2] == "mat":
            for column, row in np.ndindex(int(shape[3]), int(shape[4] or shape[3])):
                struct.pack_into("f", data, start + column * member["matrix_stride"] + 4 * row,
                                 (column == row) + random.uniform(-0.1, 0.1))
        else:
            for row in range(int(shape[3] or 1)):
                is_float = shape[1] in ("", "float")
                struct.pack_into("f" if is_float else "i", data, start + 4 * row,
                                 random.uniform(0.3, 1) if is_float else integer)


def block(random, interface, declared, integer):
    data = bytearray(BLOCK_BYTES)
    fill(random, interface["types"], {"type": declared["type"]}, data, 0, integer)
    return np.frombuffer(data, np.uint32)


def resources(random, interface, integer):
    makers = {"images": lambda declared: storage_image(random, declared)}
    makers |= dict.fromkeys(TEXTURES, lambda declared: texture(random, declared["type"]))
    makers |= dict.fromkeys(["ubos", "ssbos"],
                            lambda declared: Buffer(block(random, interface, declared, integer)))
    return {f"{declared.get('set', 0)}:{declared['binding']}.{element}": make(declared)
            for group, make in makers.items() for declared in interface.get(group, [])
            for element in range(declared.get("array", [1])[0] or UNSIZED_LENGTH)}


def partner(random, interface, integer, is_point):
    """A vertex shader that writes the inputs of the fragment shader."""
    outputs = body = ""
    for each in interface.get("inputs", []):
        name, kind = f"v{each['location']}", each["type"]
        outputs += f"layout(location = {each['location']}) out {kind} {name};"
        scale = ", ".join(f"{x:.3f}" for x in random.uniform(0.5, 1, 4))
        real = f"0.1 + value.{''.join(random.permutation(list('xyzw')))} * vec4({scale})"
        body += f"{name} = {kind}({integer if kind[0] in 'iu' else real});"
    if is_point:
        body += f"gl_Position = vec4(0, 0, 0.5, 1); gl_PointSize = {2 * SIDE};"
    return vertex_shader(outputs, body)


def writes_pieces(words):
    """The samples that build a colour piece by piece leave its alpha undefined on some paths."""
    unset = set()
    for each in words:
        if opcode(each) == OP_VARIABLE and each[3] in (OUTPUT, FUNCTION) and len(each) == 4:
            unset.add(each[2])
        elif opcode(each) == OP_STORE:
            unset.discard(each[1])
        elif opcode(each) in (OP_LOAD, OP_ACCESS_CHAIN) and each[3] in unset:
            return True
    return any(opcode(each) == OP_UNDEF for each in words)


def objection(words):
    if any(opcode(each) in PLAIN_DERIVATIVES for each in words):
        return "its plain derivatives are fine, and ours coarse"
    if any(opcode(each) == OP_SPARSE_FETCH for each in words):
        return "it crashes on a sparse fetch"
    if any(opcode(each) == OP_CAPABILITY and each[1] == MIN_LOD for each in words):
        return "it lacks shaderResourceMinLod"
    return ""


def scene(random, _, module, interface, integer):
    """Every integer among the uniforms and the inputs is `integer`."""
    buffers = resources(random, interface, integer)
    commands = ""
    for each in interface.get("push_constants", []):
        words = block(random, interface, each, integer)[:32]
        commands = f"push uint 0 {' '.join(map(str, words))}\n"
    if module.parent.name == "compute":
        return Scene({"comp": module}, buffers, commands + "compute 1 1 1")
    words = words_of(module)
    for each in interface.get("outputs", []):
        width = int(each["type"][-1]) if "vec" in each["type"] else 1
        width = min(width, 3) if writes_pieces(words) else width
        unwritten = np.broadcast_to(np.arange(4) >= width, (SIDE, SIDE, 4))
        buffers |= attachment(np.ma.array(np.zeros(unwritten.shape), mask=unwritten),
                              each["location"])
    is_point = any(opcode(each) == OP_DECORATE and list(each[2:]) == [BUILT_IN, POINT_COORD]
                   for each in words)
    return Scene({"vert": partner(random, interface, integer, is_point), "frag": module}, buffers,
                 commands + ("draw arrays POINT_LIST 0 1" if is_point else DRAW),
                 sections=Triangle(random, covers_all=True).sections(),
                 beyond_lavapipe=objection(words))


def biased(scene):
    """The scene with each bias, if it has a texture with levels."""
    slots = [slot for slot, each in scene.buffers.items()
             if isinstance(each, Image) and "levels" in each.fields]
    return [replace(scene, commands="".join(f"sampler {slot} mipLodBias {bias}\n" for slot in slots)
                    + scene.commands) for bias in (-LOD_FREEDOM, LOD_FREEDOM) if slots]


def suite(modules):
    """The samples' shaders that sample, or that filter images in compute."""
    cases = {}
    for module in modules:
        if module.parent.name == "vertex" or not module.match("samples-*"):
            continue
        interface = json.loads(call("spirv-cross", module, "--reflect"))
        if any(group in interface for group in TEXTURES) or "computeshader" in module.stem:
            for integer in (0, 1):
                name = f"{module.stem}-{interface['entryPoints'][0]['mode']}-{integer}"
                cases[name] = functools.partial(scene, module=module, interface=interface,
                                                integer=integer)
    return cases
