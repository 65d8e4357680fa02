"""Annotated assembly, and `lathe disasm` on Lathe's objects and on those of other compilers."""
import re
import struct
import subprocess
import unittest

from cli.program import EXAMPLES, ProgramTest
from tools import call

AMD = ("gfx900", "gfx1030", "gfx1100", "gfx1200")
BODY = """
layout(binding = 0) buffer Data { float values[]; };
float root(float x) { return sqrt(x); }
void main() {
    float x = values[ID], y = values[ID + 1], z = values[ID + 2];
    for (int i = 0; i < int(y); i++)
        for (int k = 0; k < int(z); k++)
            x = exp2(x);
    RESULT = root(x) + y + z;
}
"""
COMPUTE = "#version 450\nlayout(local_size_x = 64) in;" + BODY.replace(
    "ID", "gl_GlobalInvocationID.x").replace("RESULT", "values[0]")
VERTEX = "#version 450\n" + BODY.replace("ID", "gl_VertexIndex").replace(
    "RESULT", "gl_Position.x").replace("buffer", "readonly buffer")
FRAGMENT = """#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 place;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;
void main() {
    colour = place;
    if (place.z < 0) {
        demote;
        colour = texture(picture, place.xy);
    }
}
"""
KERNELS = """
kernel void first(global int *x, int n) { for (int i = 0; i < n; i++) x[x[i]] *= 3; }
kernel void second(global float *x) { x[0] = x[1] * x[2]; }
"""
UNKNOWN = {
    "gfx900": ["s_memtime s[0:1]", "v_screen_partition_4se_b32 v0, 0x12345"],
    "gfx1030": ["v_mullit_f32 v0, 0x12345, v1, v2", "s_quadmask_b32 s0, 0x12345",
                "image_bvh_intersect_ray v[0:3], [v9, v1, v8, v2, v7, v3, v6, v4, v5, v0, v10],"
                " s[0:3]"],
    "gfx1100": ["v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]", "ds_append v0"],
    "gfx1200": ["global_load_tr_b128 v[0:3], v[4:5], off", "s_prefetch_inst s[0:1], 0, s2, 1"],
}
LINE = re.compile(r" {4}(.*?) +// [0-9a-f]+ +v(\d+) +s\d+ *(\|*)$")


def mnemonics(assembly):
    return re.findall(r"^[ \t]+([a-z]\w+?)(?:_e32|_e64)?\b", assembly, re.M)


class Inspection(ProgramTest):
    def make_modules(self):
        """Translate a.comp and a.vert once, since that takes longer than all the rest."""
        for name, text in (("a.comp", COMPUTE), ("a.vert", VERTEX)):
            self.lathe("compile", "--emit=spv", "-g", "-o", f"{name}.spv", self.write(name, text))


class Annotation(Inspection):
    def annotated(self, target, *arguments):
        """Return the text, the source line, the live vectors and the depth of each instruction."""
        rows, source = [], ""
        for line in self.lathe("compile", "-t", target, "--annotate",
                               *arguments).decode().splitlines():
            source = line[3:] if re.match(r"// \S+:\d+: ", line) else source
            if match := LINE.match(line):
                rows.append((match[1], source, int(match[2]), len(match[3])))
        return rows

    def test_lines_registers_and_loops_on_every_architecture(self):
        self.make_modules()
        for target, name in [*((each, "a.comp") for each in (*AMD, "tgl")),
                             ("gfx1100", "a.vert"), ("tgl", "a.vert"), ("hsw", "a.vert")]:
            with self.subTest(target=target, name=name):
                rows = self.annotated(target, f"{name}.spv")
                _, source, live, depth = next(row for row in rows
                                              if re.search(r"[_.]exp\b|v_exp_", row[0]))
                self.assertEqual((source, depth), (f"{name}:9: x = exp2(x);", 2))
                self.assertGreaterEqual(live, 3)
                _, source, _, depth = next(row for row in rows if re.search("sqr?t", row[0]))
                self.assertRegex(source, f"^{name}:4: float root")
                self.assertEqual(depth, 0)
                self.assertLess(rows[-1][2], live)

    def test_other_forms_of_debug_information(self):
        self.write("a.comp", COMPUTE)
        for flags, expected in ((["-g"], r"a.comp:9: x = exp2"), (["-gVS"], r"a.comp:9: x = exp2"),
                                ([], r"a.spv:\d+: .*OpExtInst .* Exp2")):
            subprocess.run(["glslangValidator", "--quiet", "-V", *flags, "a.comp", "-o", "a.spv"],
                           cwd=self.folder, check=True)
            self.assertRegex(next(source for text, source, *_ in self.annotated("gfx1100", "a.spv")
                                  if "v_exp" in text), expected)

    def test_a_newer_source_language(self):
        glsl, slang = (struct.pack("3I", 0x30003, language, 450) for language in (2, 11))
        self.write("b.spv", self.read(self.spirv("a.spv")).replace(glsl, slang))
        self.assertNotEqual(self.read("a.spv"), self.read("b.spv"))
        self.assertIn(b"OpStore", self.compile("--annotate", "b.spv"))

    def test_a_module_cannot_have_a_file_read(self):
        self.write("secret", "hidden\n" * 99)
        text = call("spirv-dis", self.folder / self.spirv("a.spv"))
        text = text.replace("OpSource GLSL 450", '%file = OpString "secret"')
        self.write("a.spvasm", re.sub("(OpLabel)", r"\1\nOpLine %file 2 1", text))
        self.assertNotIn(b"hidden", self.compile("--annotate", "a.spvasm"))

    def test_asking_leaves_the_code_as_it_is(self):
        graphics = [self.write("a.vert", VERTEX), self.write("a.frag", FRAGMENT)]
        compute = [EXAMPLES / "mandelbrot.comp", EXAMPLES / "blur.hlsl"]
        for target, names in (("gfx1100", graphics + compute), ("tgl", graphics + compute),
                              ("hsw", graphics[:1])):
            arguments = ["compile", "-t", target, "--max-registers", "24", *names]
            plain = self.lathe(*arguments, "--emit", "asm").decode()
            annotated = self.lathe(*arguments, "--annotate").decode()
            self.assertEqual(re.sub(r"(?m)^//.*\n| +//.*", "", annotated), plain)

    def test_assemblers_take_it(self):
        self.spirv("a.spv", COMPUTE)
        for target in ("gfx1100", "tgl"):
            self.lathe("compile", "-t", target, "--annotate", "-o", f"{target}.s", "a.spv")
            self.lathe("compile", "-t", target, "--emit", "bin", "-o", target, "a.spv")
        for command in ("llvm-mc-22 -triple=amdgcn -mcpu=gfx1100 -filetype=obj gfx1100.s -o a.o",
                        "llvm-objcopy-22 --dump-section=.text=llvm a.o",
                        "iga64 -a -p=12p1 tgl.s -o iga"):
            subprocess.run(command.split(), cwd=self.folder, check=True, capture_output=True)
        self.assertEqual(self.read("llvm"), self.read("gfx1100"))
        self.assertEqual(*(self.lathe("disasm", "-t", "tgl", name) for name in ("iga", "tgl")))


class Disassembly(Inspection):
    def clang(self, target, output, *flags, source=KERNELS):
        call("clang-22", "-O2", "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib",
             *flags, self.folder / self.write("a.cl", source), "-o", self.folder / output)
        return output

    def test_our_objects_and_raw_code(self):
        self.make_modules()
        for target, name, *flags in (("gfx900", "a.comp"), ("gfx1200", "a.comp", "--wave", "64"),
                                     ("gfx1030", "a.vert", "--wave", "64"), ("tgl", "a.comp"),
                                     ("tgl", "a.vert"), ("hsw", "a.vert")):
            with self.subTest(target=target, name=name):
                for kind in ("elf", "bin", "asm"):
                    self.lathe("compile", "-t", target, *flags, "--emit", kind, "-o", kind,
                               f"{name}.spv")
                self.assertEqual(self.lathe("disasm", "elf").partition(b":\n")[2], self.read("asm"))
                self.assertEqual(self.lathe("disasm", "-t", target, *flags, "bin"),
                                 self.read("asm"))
        self.assertRegex(self.lathe("disasm", "--annotate", "elf"), rb"math\.exp.* \|\|\n")

    def test_clang(self):
        for target, flags in zip(AMD, (["-c"], ["-mwavefrontsize64"], [], ["-c"])):
            with self.subTest(target):
                ours = self.lathe("disasm", self.clang(target, "a.o", *flags)).decode()
                theirs = call("llvm-objdump-22", "--disassemble", self.folder / "a.o")
                self.assertRegex(ours, r"(?s)^first:\n.*s_cbranch\w+ \.L\d.*\nsecond:\n")
                self.assertEqual(*([name for name in mnemonics(text)
                                    if name not in ("s_nop", "s_code_end")]
                                   for text in (ours, theirs)))

    def test_each_kernel_has_its_own_wave_size(self):
        body = "(global int *x) { int i = __builtin_amdgcn_workitem_id_x(); x[i] = x[i] < i; }\n"
        source = (f'__attribute__((target("wavefrontsize64"))) kernel void wide_one{body}'
                  f"kernel void one{body}")
        listed = self.lathe("disasm", self.clang("gfx1100", "a.o", "-c", source=source)).decode()
        for name, mask in ("wide_one", "vcc"), ("one", "vcc_lo"):
            self.assertRegex(listed, rf"(?m)^{name}:\n(    .*\n)*    v_cmp\w+ {mask},")

    def test_an_unknown_instruction_keeps_its_words(self):
        for target, lines in UNKNOWN.items():
            self.write("a.s", "".join(f"{line}\ns_endpgm\n" for line in lines))
            call("llvm-mc-22", "-triple=amdgcn", f"-mcpu={target}", "-filetype=obj",
                 self.folder / "a.s", "-o", self.folder / "a.o")
            self.assertEqual(self.lathe("disasm", "a.o").splitlines()[2::2],
                             [b"    s_endpgm"] * len(lines), target)
            self.assertIn(b".long", self.lathe("disasm", "a.o"))

    def test_a_bundle(self):
        objects = [self.clang(target, target) for target in AMD[1:3]]
        entries = {"host-x86_64-unknown-linux": b"",
                   **{f"hipv4-amdgcn-amd-amdhsa--{name}": self.read(name) for name in objects}}
        header, contents = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("Q", len(entries)), b""
        for name, code in entries.items():
            header += struct.pack("3Q", 4096 + len(contents), len(code), len(name)) + name.encode()
            contents += code
        self.write("both", header.ljust(4096, b"\0") + contents)
        self.lathe("disasm", "both", status=1, message="gfx1030, gfx1100: name one")
        for target in objects:
            self.assertEqual(self.lathe("disasm", "-t", target, "both"),
                             self.lathe("disasm", target))

    def test_ocloc(self):
        for kind in ("zebin", "patchtokens"):
            subprocess.run(["ocloc", "-q", "-file", self.write("a.cl", KERNELS), "-device", "rkl",
                            "--format", kind, "-output", kind, "-output_no_suffix"],
                           cwd=self.folder, check=True)
        text = self.lathe("disasm", "zebin").decode()
        self.assertRegex(text, r"(?s)^first:\n.* L\d.*EOT[^\n]*\n\nsecond:\n.* mul .*EOT[^\n]*\n\Z")
        self.assertNotIn(".long", text)
        self.assertEqual(self.lathe("disasm", "patchtokens").decode(), text)

    def test_what_is_refused(self):
        self.compile(self.spirv("a.spv"))
        for arguments, cause in ((["a.spv"], "compile it first"), (["/bin/sh"], "not for an AMD"),
                                 ([self.write("text", "hello")], "needs a target"),
                                 (["-t", "tgl", "a.elf"], "is for gfx1100, not tgl"),
                                 ([self.clang("gfx803", "old")], "no target"),
                                 ([self.write("cut", self.read("a.elf")[:300])], "cut short")):
            self.lathe("disasm", *arguments, status=1,
                       message=f"^{arguments[-1]}: error: .*{cause}")
        self.assertEqual(self.lathe("disasm", "-t", "gfx1100", self.write("odd", b"\xff" * 5)),
                         b"    .long 0xffffffff\n    .byte 0xff\n")


if __name__ == "__main__":
    unittest.main()
