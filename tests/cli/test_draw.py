"""`lathe run`: scripts that draw or use images, pipeline options, and the example's picture."""
import json
import struct
import subprocess
import unittest
import zlib
from pathlib import Path

import numpy as np

from cli.program import TARGET, ScriptTest
from tools import LATHE

ROOT = Path(__file__).parents[2]
VERTEX = """#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 given;
layout(location = 0) out vec4 paint;
void main() { gl_Position = position; paint = given; }
"""
FRAGMENT = """#version 450
layout(location = 0) in vec4 paint;
layout(location = 0) out vec4 colour;
void main() { colour = paint; }
"""


def flat(commands, colour="pushed", require=""):
    return f"""[require]
fbsize 8 4
{require}
[vertex shader passthrough]
[fragment shader]
#version 450
layout(push_constant) uniform Push {{ vec4 pushed; }};
layout(binding = 0) uniform sampler2D t;
layout(location = 0) out vec4 colour;
void main() {{ colour = {colour}; }}
[test]
{commands}
"""


FIRST_COMMAND = flat("").count("\n")
IDLE = "[compute shader]\n#version 450\nvoid main() {}\n[test]\n"


def png(rows, width, depth, colour_type):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = struct.pack(">IIBBBBB", width, len(rows), depth, colour_type, 0, 0, 0)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) +
            chunk(b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows))) + chunk(b"IEND"))


class Drawing(ScriptTest):
    def pixels(self, path):
        script = self.write("decode.vk_shader_test", f'{IDLE}image 0 png "{path}"')
        self.lathe("run", *TARGET, script, "--output", "0:0=decoded")
        return np.frombuffer(self.read("decoded"), np.uint8).reshape(-1, 4).astype(int)

    def test_rectangles_and_probes(self):
        text = flat("""
            clear color 0 0 1 1
            clear
            probe all rgba 0 0 1 1
            push vec4 0 1 0 0 0.5
            draw rect -1 -1 1 2
            push vec4 0 0 1 0 1
            draw rect ortho 6 3 2 1
            probe rect rgba (0, 0, 4, 4) (1, 0, 0, 0.5)
            probe rgb (7, 3) (0, 1, 0)
            probe rgb 5 3 0 0 1
            relative probe rect rgb (0.5, 0, 0.5, 0.75) (0, 0, 1)
            relative probe rgba (0.9, 0.9) (0, 1, 0, 1)
            tolerance 0.3
            probe rgba (0, 0) (0.8, 0, 0, 0.7)""")
        self.passes(text)
        self.passes("\ufeff" + text.replace("\n", "\r\n"))

    def test_vertex_data_and_indices(self):
        for column, value in {"R8G8B8_UNORM": "255 0 51", "A8B8G8R8_UNORM_PACK32": "0xff3300ff",
                              "half/vec3": "1 0 0.2", "R16G16B16_SNORM": "32767 0 6553"}.items():
            rows = "".join(f"{x} {y} {value}\n" for x, y in [(-1, -1), (0, -1), (-1, 1), (0, 1)])
            with self.subTest(column):
                self.passes(f"""[require]\nfbsize 8 8\n[vertex shader]\n{VERTEX}
[fragment shader]\n{FRAGMENT}\n[vertex data]\n0/float/vec2 1/{column}\n{rows}
[indices]\n0 0 1 2\n2 1 3\n[test]
                    draw arrays indexed GL_TRIANGLES 1 6
                    probe rect rgba (0, 0, 4, 8) (1, 0, 0.2, 1)
                    clear
                    cullMode VK_CULL_MODE_BACK_BIT
                    draw arrays TRIANGLE_STRIP 0 4
                    probe all rgba 0 0 0 0
                    frontFace VK_FRONT_FACE_CLOCKWISE
                    draw arrays TRIANGLE_STRIP 1 3
                    probe all rgba 0 0 0 0
                    draw arrays TRIANGLE_STRIP 0 4
                    probe rect rgb (0, 0, 4, 8) (1, 0, 0.2)""")

    def test_blending_masks_and_depth(self):
        self.passes(flat("""
            clear color 0.5 0.5 0.5 0.5
            clear depth 0.75
            clear
            push vec4 0 1 1 1 0.5
            blendEnable true
            srcColorBlendFactor VK_BLEND_FACTOR_SRC_ALPHA
            dstColorBlendFactor constant_color
            blendConstants 0 0.5 0 0
            colorWriteMask VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT
            depthTestEnable true
            depthWriteEnable true
            viewport 0 0 4 4 0.25 1
            draw rect -1 -1 2 2
            viewport 4 0 4 4 0.875 1
            draw rect -1 -1 2 2
            probe rect rgba (0, 0, 4, 4) (0.5, 0.75, 0.5, 0.5)
            probe rect rgba (4, 0, 4, 4) (0.5, 0.5, 0.5, 0.5)
            read framebuffer depth
            probe rect r (0, 0, 4, 4) (0.25)""", require="depthstencil D16_UNORM"))

    def test_pictures_of_each_colour_type_and_their_levels(self):
        for name, file in {"grey": png([b"\0\xff"], 2, 8, 0), "bits": png([b"\x40"], 2, 1, 0),
                           "deep": png([bytes(6) + b"\xff" * 6], 2, 16, 2)}.items():
            self.write("a picture.png", file)
            with self.subTest(name):
                self.passes(flat("""
                    image 0 levels all png "a picture.png"
                    sampler 0 filter nearest
                    draw rect -1 -1 2 2
                    probe all rgb 0 1 0.5""", "vec4(textureLod(t, vec2(0.2), 0).r, textureLod("
                                 "t, vec2(0.7), 0).g, textureLod(t, vec2(0.2), 1).b, 1)"))

    def test_inline_texels_and_layers(self):
        self.passes(IDLE + """
            image 0 type 2D_array format R16G16_SINT size 1 layers 2 data i16vec2 1 2 -3 4
            read image 0 layer 1
            probe all rg -3 4""")

    def test_the_picture_is_saved_also_when_a_probe_fails(self):
        self.fails(flat("push vec4 0 1 0.2 0 1\ndraw rect ortho 0 0 8 1\nprobe all rgb 1 0.2 0"),
                   f":{FIRST_COMMAND + 2}: error: probe failed at pixel .0, 1.: found r = 0,",
                   "--image", "out.png")
        self.assertEqual(self.pixels("out.png").tolist(), [[255, 51, 0, 255]] * 8 + [[0] * 4] * 24)

    def test_statistics_list_the_shaders(self):
        script = self.write("a.vk_shader_test", flat("draw rect -1 -1 2 2"))
        line = json.loads(self.lathe("run", *TARGET, "--stats", "-", script).splitlines()[0])
        self.assertEqual([shader["stage"] for shader in line["shaders"]], ["vertex", "fragment"])

    def test_malformed_commands(self):
        self.write("cut.png", png([bytes(64)] * 64, 64, 8, 0)[:50])
        causes = {
            "draw circle": "'rect' or 'arrays'", "draw arrays PATCH_LIST 0 3": "a topology",
            "draw arrays indexed POINT_LIST 0 1": "past the 0 .indices",
            "probe rgb (8, 0) (0, 0, 0)": "8 x 4 pixels", "probe all bgr 0 0 0": "'rgb' or",
            "probe rect rgb (0, 0, 0, 1) (0, 0, 0)": "8 x 4 pixels",
            "cullMode sideways": "a cull mode", "read framebuffer depth": "no such attachment",
            "read framebuffer 0 layer 1": "no layer 1", "read image 3": "the binding of one",
            "image 0": "needs a size", "image 0 size 0": "from 1 to", "image 0 sise 4": "a field",
            "image 0 size 4 levels 4": "at most 3 levels", "image 0 format RGB": "a format",
            "image 0 size 16384 16384 layers 9": "at most", "image 0 size 2 2 2": "the type 3D",
            "image 0 size 2 data uint 1": "found 4 bytes", "image 0 png none": "cannot read none",
            "image 0 png cut.png": "cannot decode cut.png", 'image 0 png "a': "closing quote",
            "sampler 0 filter cubic": "a filter"}
        for command, cause in causes.items():
            with self.subTest(command):
                self.fails(flat(command), f":{FIRST_COMMAND}: error: .*{cause}")
        for data, cause in {"0/R8_UNORM\n256": "fits the type", "0/R8G8_UNORM\n1": "a number",
                            "0/R8_UNORM\n1 2": "end of the line", "0/R7_UNORM": "a column",
                            "0/R8_UNORM 0/R8_UNORM": "taken", "31/double/dvec4": "range"}.items():
            with self.subTest(data):
                self.fails(flat(f"[vertex data]\n{data}"), f":\\d+: error: .*{cause}")

    def test_formats_change_the_code(self):
        def assembly(name, *options):
            return self.compile("--emit", "asm", name, *options).decode()

        vertex, fragment = self.write("a.vert", VERTEX), self.write("a.frag", FRAGMENT)
        self.assertNotIn("v_cvt_pk", assembly(fragment))
        self.assertIn("v_cvt_pk", assembly(fragment, "--colour", "0=R8G8B8A8_UNORM"))
        self.assertNotIn("load_format_xy ", assembly(vertex))
        self.assertIn("load_format_xy ", assembly(vertex, "--attribute", "1=R8G8_SNORM,instance"))
        self.assertIn("pos1", assembly(vertex, "--multiview"))
        for option in ("--colour=8=R8_UNORM", "--attribute=0=RED", "--samples=3"):
            self.compile(vertex, option, status=2, message="needs")
        self.lathe("run", *TARGET, vertex, "--groups", "1,1,1", status=1, message="compute shader")

    def test_the_program_starts_without_libpng(self):
        self.assertNotIn("libpng", subprocess.check_output(["ldd", LATHE], text=True))

    def test_the_example_draws_the_picture_in_the_docs(self):
        """Rounding may move an edge across a sample, but only in a few pixels."""
        self.lathe("run", *TARGET, ROOT / "examples/knot.vk_shader_test", "--image", "knot.png")
        error = abs(self.pixels("knot.png") - self.pixels(ROOT / "docs/knot.png")).max(1)
        self.assertLess((error > 2).mean(), 0.0005)


if __name__ == "__main__":
    unittest.main()
