"""The steps by which a vertex and a fragment shader talk to the hardware, and their objects.

The expected steps are those of the code that ACO (Mesa 25.0) makes for the same shaders, but for
two that would not help: shaders this small keep their registers to the end, and a discard that
only the exports follow needs no early way out. LLVM reads our objects, so that no printer of ours
stands between.
"""
import re
import tempfile
import unittest
from pathlib import Path

from tools import LATHE, call, translate

SHADERS = {
    "vert": """layout(location = 0) in vec4 position;
               layout(location = 1) in vec2 place;
               layout(location = 0) out vec2 uv;
               void main() { gl_Position = position; uv = place; }""",
    "bare.vert": "void main() { gl_Position = vec4(gl_VertexIndex); }",
    "frag": """layout(location = 0) in vec2 uv;
               layout(location = 0) out vec4 colour;
               layout(binding = 0) uniform sampler2D picture;
               void main() { colour = texture(picture, uv); }""",
    "kill.frag": """layout(location = 0) flat in float x;
                    layout(location = 0) out vec4 colour;
                    void main() { if (x > 0.5) discard; colour = vec4(x); gl_FragDepth = x; }""",
    "early.frag": """layout(location = 0) flat in float x;
                     layout(location = 0) out vec4 colour;
                     layout(binding = 0) uniform sampler2D picture;
                     void main() { if (x > 0.5) discard;
                                   colour = textureLod(picture, x.xx, 0); }""",
}

PRIMITIVE, POSITION = "export prim x--- done", "export pos0 xxxx done"
RING, END = "buffer_store_b128 idxen", ["s_endpgm"]
SAMPLE = ["s_wqm_b32", "lds_param_load attr0.x", "lds_param_load attr0.y", "v_interp_p10_f32",
          "v_interp_p10_f32", "v_interp_p2_f32", "v_interp_p2_f32", "image_sample",
          "export mrt0 xxxx done", *END]
KILL = ["s_wqm_b32", "lds_param_load attr0.x", "export mrtz x---", "export mrt0 xxxx done", *END]
EARLY = ["s_wqm_b32", "lds_param_load attr0.x", "image_sample_lz", "export mrt0 xxxx done", *END,
         "export mrt0 ---- done", *END]
ACO = {
    "gfx1030": {
        "vert": ["MSG_GS_ALLOC_REQ", PRIMITIVE, POSITION, "export param0 xx--", "s_endpgm"],
        "frag": ["s_wqm_b32", "v_interp_p1_f32 attr0.x", "v_interp_p1_f32 attr0.y",
                 "v_interp_p2_f32 attr0.x", "v_interp_p2_f32 attr0.y", "image_sample",
                 "export mrt0 xxxx done vm", "s_endpgm"],
        "kill.frag": ["v_interp_mov_f32 attr0.x", "export mrtz x---", "export mrt0 xxxx done vm",
                      "s_endpgm"],
        "early.frag": ["v_interp_mov_f32 attr0.x", "image_sample_lz", "export mrt0 xxxx done vm",
                       "s_endpgm", "export null ---- done vm", "s_endpgm"],
    },
    "gfx1100": {"vert": [PRIMITIVE, RING, "s_waitcnt_vscnt", POSITION, *END], "frag": SAMPLE,
                "bare.vert": [POSITION, PRIMITIVE, *END], "kill.frag": KILL, "early.frag": EARLY},
    "gfx1200": {"vert": [POSITION, PRIMITIVE, RING, *END], "frag": SAMPLE, "kill.frag": KILL},
}

STEP = re.compile(r"s_wqm|lds_param|v_interp|image_|buffer_store|s_waitcnt_vscnt|s_endpgm")


def steps(listing):
    """Leaves out registers, arithmetic, loads and most waits."""
    for line in listing.splitlines():
        line = re.sub(r"//.*|;.*|_e32", "", line).replace("\tds_param", "\tlds_param")
        name, *words = re.split(r"[\s,]+", line.strip())
        if name in ("exp", "export"):
            channels = "".join("-" if word == "off" else "x" for word in words[1:5])
            yield " ".join(["export", words[0], channels, *words[5:]])
        elif name == "s_sendmsg":
            yield re.search(r"MSG_\w+", line)[0]
        elif STEP.match(name):
            yield " ".join([name, *(word for word in words if re.match("attr|idxen", word))])


class Sequences(unittest.TestCase):
    def compile(self, target, name, text=None):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        module, result = folder / "shader.spv", folder / "shader.elf"
        module.write_bytes(translate(f"#version 450\n{text or SHADERS[name]}\n",
                                     name.rpartition(".")[2], vulkan_minor=0))
        call(LATHE, "compile", "-t", target, "--validate", "-o", result, module)
        return result

    def test_steps_are_those_of_aco(self):
        for target, shaders in ACO.items():
            for name, expected in shaders.items():
                with self.subTest(target=target, shader=name):
                    listing = call("llvm-objdump-22", "-d", self.compile(target, name))
                    self.assertEqual(list(steps(listing)), expected)

    def test_registers_that_limit_occupancy_are_given_back(self):
        loads = "".join(f"vec4 t{i} = rows[int(x) + {i}]; " for i in range(32))
        folds = "".join(f"colour = colour * t{i} + t{31 - i}; " for i in range(32))
        text = f"""layout(location = 0) in float x;
                   layout(location = 0) out vec4 colour;
                   layout(binding = 0) readonly buffer Rows {{ vec4 rows[]; }};
                   void main() {{ {loads} colour = vec4(x); {folds} }}"""
        listing = call("llvm-objdump-22", "-d", self.compile("gfx1100", "frag", text))
        self.assertEqual(list(steps(listing))[-2:], ["MSG_DEALLOC_VGPRS", "s_endpgm"])

    def test_llvm_reads_the_object(self):
        for name, stage in (("vert", "gs"), ("frag", "ps")):
            text = call("llvm-readelf-22", "-h", "-s", "--notes", self.compile("gfx1100", name))
            self.assertRegex(text, r"OS/ABI: +AMDGPU - PAL")
            self.assertRegex(text, rf"FUNC .* _amdgpu_{stage}_main")
            self.assertRegex(text, rf"\.entry_point: +_amdgpu_{stage}_main")
            self.assertRegex(text, r"lathe.varyings: +1\n")


if __name__ == "__main__":
    unittest.main()
