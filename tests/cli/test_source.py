"""Source text: its languages, macros and included files, and the places of its errors."""
import struct
import subprocess
import unittest

from cli.program import EXAMPLES, SHADER, TARGET, ProgramTest

STORE = """#version 450
layout(binding = 0) buffer Out { uint value; };
%s
void main() { value = VALUE; }
"""
HLSL_STAGES = """
struct Varyings { float4 position : SV_Position; float2 place : TEXCOORD0; };
cbuffer View : register(b0) { float4x4 transform; };
Texture2D picture : register(t1);
SamplerState filtering : register(s1);
Varyings place(float4 position : POSITION) {
    Varyings result = {mul(transform, position), position.xy};
    return result;
}
float4 paint(Varyings given) : SV_Target { return picture.Sample(filtering, given.place); }
"""


class Source(ProgramTest):
    def stored(self, *arguments):
        self.write("zero", bytes(4))
        return struct.unpack("I", self.lathe("run", *TARGET, "--groups", "1,1,1", "--buffer",
                                             "0:0=zero", "--output", "0:0=-", *arguments))[0]

    def test_macros(self):
        self.write("a.comp", STORE % "")
        self.assertEqual(self.stored("-DVALUE=A*7", "-D", "A=6", "a.comp"), 42)
        self.assertEqual(self.stored("-DVALUE", "a.comp"), 1)

    def test_includes_are_sought_as_in_c(self):
        for value, folder in enumerate(("src", "one", "two")):
            self.write(f"{folder}/v.h", f"#define VALUE {value}\n")
        self.write("two/only.h", '#include "v.h"\n')
        for include, value in (('"v.h"', 0), ("<v.h>", 1), ('"only.h"', 2)):
            self.write("src/a.comp", STORE % f"#include {include}")
            self.assertEqual(self.stored("-Imissing", "-Ione", "-I", "two", "src/a.comp"), value)

    def test_make_follows_the_dependency_file(self):
        header = self.folder / self.write("odd $ #/v.h", "#define VALUE 1\n")
        self.write("a.comp", STORE % "#include <v.h>")
        self.compile("-I", "odd $ #", "--depfile", "a.d", "-o", "a.elf", "a.comp")
        self.write("Makefile", "a.elf:\n\ttrue\ninclude a.d\n")

        def is_stale():
            return subprocess.run(["make", "-sq", "a.elf"], cwd=self.folder).returncode

        self.assertEqual(is_stale(), 0)
        header.unlink()
        self.assertEqual(is_stale(), 1)

    def test_stage_and_language(self):
        expected = self.compile("-o", "-", self.write("a.comp", SHADER))
        pragma = SHADER.replace("\n", "\n#pragma shader_stage(compute)\n", 1)
        for arguments in ([self.write("a.comp.glsl", SHADER)], [self.write("p.glsl", pragma)],
                          ["--stage", "compute", self.write("a.glsl", SHADER)],
                          ["--language", "glsl", "--stage", "compute", "-"]):
            self.assertEqual(self.compile("-o", "-", *arguments, input=SHADER.encode()), expected)
        self.compile("a.glsl", status=1, message="^a.glsl: error: .*--stage")

    def test_spirv_needs_no_target(self):
        self.lathe("compile", "--emit", "spv", self.write("a.comp", SHADER))
        self.lathe("compile", "--emit", "spv", "-g", "-o", "g.spv", "a.comp")
        self.assertNotIn(b"void main", self.read("a.spv"))
        self.assertIn(b"void main", self.read("g.spv"))
        self.assertEqual(len({self.compile("-o", "-", name)
                              for name in ("a.comp", "a.spv", "g.spv")}), 1)

    def test_hlsl_computes(self):
        self.write("in", struct.pack("70f", *range(70)))
        self.write("out", bytes(4 * 64))
        for target in ("gfx1100", "tgl"):
            printed = self.lathe("run", "-t", target, "-DRADIUS=3", EXAMPLES / "blur.hlsl",
                                 "--groups", "1,1,1", "--buffer", "0:0=in", "--buffer", "0:1=out",
                                 "--output", "0:1=-")
            for index, value in enumerate(struct.unpack("64f", printed)):
                self.assertAlmostEqual(value, index + 3, 4)

    def test_hlsl_packs_constants_its_own_way(self):
        self.write("a.hlsl", """RWStructuredBuffer<uint> result : register(u0);
            cbuffer Constants : register(b1) { uint first; uint3 rest; };
            [numthreads(1, 1, 1)] void main() { result[0] = rest.x; }""")
        self.write("constants", struct.pack("8I", *range(8)))
        self.assertEqual(self.stored("--buffer", "0:1=constants", "a.hlsl"), 1)

    def test_hlsl_stages_and_entry_points(self):
        rows = [self.statistics("--entry", "place", self.write("a.vs.hlsl", HLSL_STAGES))[0],
                self.statistics("--entry", "paint", "--stage", "fragment", "a.vs.hlsl")[0]]
        self.assertEqual([row["stage"] for row in rows], ["vertex", "fragment"])
        self.compile("a.vs.hlsl", status=1, message="^a.vs.hlsl: error: .*no function 'main'")

    def test_hlsl_registers_that_vulkan_would_confuse(self):
        self.write("a.hlsl", (EXAMPLES / "blur.hlsl").read_text().replace("(u1)", "(u0)"))
        for command in (["compile", *TARGET], ["report"], ["compile", "--emit", "spv"]):
            self.lathe(*command, "a.hlsl", status=1,
                       message="^a.hlsl: error: 'source' and 'blurred' both get binding 0:0")

    def test_hlsl_errors_have_lines(self):
        self.compile(self.write("a.hlsl", "\n[numthreads(1, 1, 1)]\nvoid main() { oops; }\n"),
                     status=1, message="^a.hlsl:3: error: 'oops'")

    def test_refusals_have_lines(self):
        self.write("deep.h", "void deep()\n{\n    b.g = b.f;\n}\n")
        self.write("a.comp", "#version 450\nlayout(binding = 0) buffer B {"
                             "float f[70000], g[70000]; } b;\n"
                             '#include "deep.h"\nvoid main() { deep(); }\n')
        self.compile("a.comp", status=1, message="^deep.h:3: error: a value has 70000 scalars")
        self.lathe("compile", "--emit", "spv", "-g", "a.comp")
        self.compile("a.spv", status=1, message=r"^a.spv: error: .*OpLoad.*, from deep.h:3\n")

    def test_refusals_of_assembly_have_lines(self):
        lines = subprocess.check_output(["spirv-dis", self.folder / self.spirv("a.spv")],
                                        text=True).replace("OpFMul", "OpIMul").splitlines()
        lines[5:5] = ["; OpNop in a comment", ""]
        at = next(k for k, line in enumerate(lines) if "OpSource" in line)
        lines[at:at] = ['%text = OpString "OpNop \\" ;', 'OpNop \\\\"']
        wrong = next(k for k, line in enumerate(lines, 1) if "OpIMul" in line)
        self.compile(self.write("a.spvasm", "\n".join(lines)), status=1,
                     message=f"^a.spvasm:{wrong}: error: .*OpIMul")

    def test_a_mistyped_entry_point(self):
        self.compile("--entry", "mian", self.spirv("a.spv"), status=1,
                     message="did you mean 'main'")


if __name__ == "__main__":
    unittest.main()
