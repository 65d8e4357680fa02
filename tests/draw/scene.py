"""Cases that draw or use images. They run as scripts, in the variants of dispatch.py."""
from dataclasses import dataclass

import numpy as np

from dispatch import Buffer, Launch
from tools import compile_glsl, in_ssa_form

STAGES = {"vert": "vertex", "frag": "fragment", "comp": "compute"}
SIDE = 8  # of the framebuffer
FLOATS = "R32G32B32A32_SFLOAT"
EXTENSIONS = ["GL_EXT_demote_to_helper_invocation", "GL_EXT_multiview",
              "GL_EXT_nonuniform_qualifier", "GL_EXT_samplerless_texture_functions",
              "GL_EXT_fragment_shader_barycentric", "GL_EXT_shader_explicit_arithmetic_types",
              "GL_KHR_shader_subgroup_quad", "GL_ARB_sparse_texture2",
              "GL_ARB_sparse_texture_clamp", "GL_ARB_shader_stencil_export",
              "GL_ARB_shader_viewport_layer_array", "GL_EXT_shader_atomic_float"]
WHOLE = "draw rect -1 -1 2 2"


def glsl(declarations, body):
    return "\n".join(["#version 460", *(f"#extension {name} : enable" for name in EXTENSIONS),
                      declarations, "void main() {", body, "}\n"])


PASSTHROUGH = glsl("layout(location = 0) in vec4 position;", "gl_Position = position;")
NO_COLOURS = glsl("", "")


@dataclass
class Image(Buffer):
    fields: str = ""  # of the script's command


@dataclass
class Attachment(Buffer):
    format: str = FLOATS
    location: object = 0  # or "depth"


def attachment(expected, location=0, format=FLOATS, dtype=np.float32, tolerance=0):
    """Its slot and its contents, by view, row, column, sample and channel. It starts as zeros."""
    expected = np.asanyarray(expected)
    return {f"7:{8 if location == 'depth' else location}": Attachment(
        np.zeros(expected.shape, dtype), expected, tolerance, format=format, location=location)}


def vertex_data(*columns):
    """Each column is a heading and an array with a row for each vertex."""
    rows = zip(*(np.reshape(values, (len(values), -1)).tolist() for _, values in columns))
    return "\n".join(["[vertex data]", " ".join(heading for heading, _ in columns),
                      *(" ".join(repr(x) for values in row for x in values) for row in rows), ""])


def binary_section(stage, module):
    words = np.frombuffer(module, np.uint32).byteswap().tobytes().hex(" ", 4)
    return f"[{STAGES[stage]} shader binary]\n{words}"


class Uniforms(Buffer):
    pass


@dataclass
class Scene:
    shaders: dict  # GLSL text or the Path of a module, by "vert", "frag" or "comp"
    buffers: dict  # each Buffer, Image and Attachment, by "SET:BINDING[.ELEMENT]"
    commands: str = WHOLE
    require: str = ""
    sections: str = ""
    spills: bool = False
    beyond_lavapipe: str = ""
    refused_on_intel: str = ""
    refused_on_haswell: str = ""
    overruns = False
    options = ()
    register_cap = 20  # no cap goes below 8 more than the hardware fills

    def launch(self, folder, others):
        """A scene does not depend on the subgroup size, so any other launch of it will do."""
        return next(iter(others), None) or SceneLaunch(self, folder)

    def attribute_count(self):
        return len(self.sections.partition("[vertex data]\n")[2].partition("\n")[0].split())

    def requirements(self):
        formats = {each.location: each.format for each in self.buffers.values()
                   if isinstance(each, Attachment)}
        yield f"fbsize {SIDE} {SIDE}"
        if "depth" in formats:
            yield f"depthstencil {formats.pop('depth')}"
        if formats:
            yield "framebuffer " + " ".join(formats.get(k, "none") for k in range(max(formats) + 1))
        yield self.require

    def declarations(self):
        for slot, each in self.buffers.items():
            if isinstance(each, Attachment):
                yield f"image {slot} framebuffer {each.location}"
            elif isinstance(each, Image):
                yield f"image {slot} {each.fields} raw {slot}.in"
            else:
                yield f"{'ubo' if isinstance(each, Uniforms) else 'ssbo'} {slot} raw {slot}.in"


class SceneLaunch(Launch):
    def __init__(self, scene, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.case, self.folder, self.options = scene, folder, []
        partners = {} if "comp" in scene.shaders else {"vert": PASSTHROUGH, "frag": NO_COLOURS}
        shaders = partners | scene.shaders
        self.modules = {stage: compile_glsl(shader, folder / f"shader.{stage}")
                        for stage, shader in shaders.items()}
        self.module = self.write_script("scene", self.modules)
        for slot, buffer in scene.buffers.items():
            (folder / f"{slot}.in").write_bytes(buffer.initial.tobytes())
            self.options += ["--output", f"{slot}={folder / slot}.out"]

    def write_script(self, name, modules):
        lines = ["[require]", *self.case.requirements()]
        for stage, module in modules.items():
            lines.append(binary_section(stage, module.read_bytes()))
        lines += [self.case.sections, "[test]", *self.case.declarations(), self.case.commands, ""]
        script = self.folder / f"{name}.vk_shader_test"
        script.write_text("\n".join(lines))
        return script

    def ssa_form(self):
        return self.write_script("optimised", {stage: in_ssa_form(module)
                                               for stage, module in self.modules.items()})
