"""Files as people have them give the same code as clean ones, and names stay text."""
import array
import json
import re
import subprocess
import unittest

from program import SHADER, ProgramTest

TARGETS = ["gfx1100", "tgl"]
SAVED = {"crlf": lambda text: text.replace("\n", "\r\n"),
         "mark": lambda text: "\ufeff" + text,
         "both": lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip()}
CALLS = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Values { uint values[]; };
#define TWICE(x) \\
    (2 * (x))
uint step_of(uint n) { return n % 2 == 0 ? n / 2 : TWICE(n) + n + 1; }  // Größe
void main()
{
    uint n = values[gl_LocalInvocationIndex], count = 0;
    for (; n > 1; count++)
        n = step_of(n);
    values[gl_LocalInvocationIndex] = count;
}
"""
HLSL = """RWBuffer<uint> values : register(u0);
#define TWICE(x) \\
    (2 * (x))
[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) { values[i] = TWICE(values[i]); }
"""
SCRIPT = f"""[compute shader]
{CALLS}
[test]
ssbo 0 subdata uint 0 1 2 \\
    3 6
compute 1 1 1
probe ssbo uint 0 0 == 0 1 7 8
"""
NAMES = ["größe", "a b", "it's \"so\"", "x: [1] # y", "one\n.long 0\nname: two", "</script>&", "\\",
         "%s%n", "123", "null", "\t\x7f", "\u2028\x85", "n" * 1000]


def storing(entries):
    """Assembly in which each entry point, by name, stores its number."""
    def quoted(name):
        return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'

    def each(pattern):
        return "\n".join(pattern.format(k=k, name=quoted(name), number=number)
                         for k, (name, number) in enumerate(entries.items()))

    return f"""OpCapability Shader
        OpMemoryModel Logical GLSL450
        {each("OpEntryPoint GLCompute %f{k} {name} %buffer")}
        {each("OpExecutionMode %f{k} LocalSize 1 1 1")}
        OpDecorate %Buffer Block
        OpMemberDecorate %Buffer 0 Offset 0
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        %void = OpTypeVoid
        %Main = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %Buffer = OpTypeStruct %uint
        %Pointer = OpTypePointer StorageBuffer %Buffer
        %buffer = OpVariable %Pointer StorageBuffer
        {each("%n{k} = OpConstant %uint {number} %c{k} = OpConstantComposite %Buffer %n{k}")}
        {each("%f{k} = OpFunction %void None %Main %l{k} = OpLabel "
              "OpStore %buffer %c{k} OpReturn OpFunctionEnd")}
    """


class Files(ProgramTest):
    def emit(self, target, kind, *arguments):
        return self.lathe("compile", "-t", target, "--emit", kind, "-o", "-", *arguments)

    def assert_same_code(self, one, *others):
        for target in TARGETS:
            for other in others:
                with self.subTest(target=target, file=other):
                    self.assertEqual(self.emit(target, "bin", one), self.emit(target, "bin", other))

    def stored(self, target, *arguments):
        self.lathe("run", "-t", target, "--groups", "1,1,1", "--output", "0:0=out",
                   "--buffer", f"0:0={self.write('in', bytes(4))}", *arguments)
        return int.from_bytes(self.read("out"), "little")

    def test_either_byte_order(self):
        words = array.array("I", self.read(self.spirv("little.spv")))
        words.byteswap()
        self.write("big.spv", words.tobytes())
        for target in TARGETS:
            self.assertEqual(*(self.emit(target, "elf", f"{end}.spv") for end in ("little", "big")))

    def test_debug_information_of_both_kinds(self):
        self.write("a.comp", CALLS)
        for flag, sign in [("-g0", b""), ("-g", b"step_of(n)"), ("-gVS", b"NonSemantic.Shader")]:
            subprocess.run(["glslangValidator", "--quiet", "-V", flag, "-o", f"a{flag}.spv",
                            "a.comp"], cwd=self.folder, check=True)
            self.assertIn(sign, self.read(f"a{flag}.spv"))
        self.assert_same_code("a-g0.spv", "a-g.spv", "a-gVS.spv")

    def test_several_entry_points(self):
        entries = {"first": 11, "main": 22, "mainly": 33}
        self.write("a.spvasm", storing(entries))
        self.compile("a.spvasm", status=1, message="several entry points, such as 'first' and")
        for target in TARGETS:
            for name, number in entries.items():
                self.assertEqual(self.stored(target, "--entry", name, "a.spvasm"), number)

    def test_line_ends_and_byte_order_marks(self):
        header, _, rest = CALLS.partition("void main")
        version, _, header = header.partition("\n")
        for how, save in SAVED.items():
            self.write(f"{how}.glsl", save(header))
        including = (version + '\n#extension GL_GOOGLE_include_directive : require\n'
                     '#include "%s.glsl"\nvoid main' + rest)
        self.assert_same_code(self.write("a.comp", CALLS), *(
            self.write(f"{how}.comp", save(including % how)) for how, save in SAVED.items()))
        for kind, text in {"spvasm": storing({"main": 1}), "hlsl": HLSL}.items():
            self.assert_same_code(self.write(f"a.{kind}", text), *(
                self.write(f"{how}.{kind}", save(text)) for how, save in SAVED.items()))
        scripts = [self.write(f"{how}.vk_shader_test", save(SCRIPT)) for how, save in SAVED.items()]
        self.assertEqual(self.lathe("run", "-t", TARGETS[0], *scripts), b"3 passed, 0 failed\n")

    def test_paths_with_spaces_and_accents(self):
        self.write("mes shaders/été à l'eau.glsl", SHADER.partition("\n")[2])
        source = self.write("mes shaders/café crème.comp",
                            "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
                            "#include \"été à l'eau.glsl\"\n")
        (self.folder / "for 输出").mkdir()
        self.compile("--emit", "bin", "-o", "for 输出", source)
        self.assertEqual(self.read("for 输出/café crème.bin"),
                         self.emit("gfx1100", "bin", self.write("a.comp", SHADER)))
        self.assertEqual(self.statistics(source)[0]["file"], source)

    def test_names_stay_text(self):
        self.write("plain.spvasm", storing({"main": 7}))
        for name in NAMES:
            with self.subTest(name=name):
                self.write("a.spvasm", storing({name: 7}))
                for target in TARGETS:
                    self.assertEqual(self.stored(target, "a.spvasm"), 7)
                    self.assertEqual(*(self.emit(target, "asm", path).count(b"\n")
                                       for path in ("a.spvasm", "plain.spvasm")))
                text = self.write("a.ir", self.emit("gfx1100", "ir", "a.spvasm"))
                self.assertEqual(self.lathe("opt", "-t", "gfx1100", "-o", "-", text),
                                 self.read(text))
                self.write("two.spvasm", storing({name: 7, "other": 8}))
                printed = self.compile("--stats", "-", "two.spvasm", status=1, message="several")
                shown = re.sub(r"[\0-\x1f\x7f]", "?", name[:80])
                self.assertIn(shown, json.loads(printed)["error"])


if __name__ == "__main__":
    unittest.main()
