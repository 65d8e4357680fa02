"""`lathe run`: test scripts, and single dispatches."""
import json
import struct
import subprocess
import unittest

from cli.program import SHADER, TARGET, ProgramTest, ScriptTest

FIRST_COMMAND = SHADER.count("\n") + 3  # its line in a script
DOUBLE = "ssbo 1 subdata float 0 1 2 3 4\ncompute 1 1 1\n"


def script(commands, shader=SHADER, section="compute shader"):
    return f"[{section}]\n{shader}[test]\n{commands}\n"


class Scripts(ScriptTest):
    def test_commands_run_in_order(self):
        text = "# A comment\n[comment]\nAnything\n[require]\nvulkan 1.1.0\nshaderInt64\n"
        text += script(DOUBLE + """
            probe ssbo vec4 1 0 == 2 4 6 8  # doubled
            push float 0 0.5
            compute 1 1 1
            probe ssbo float 0:1 4 == 8.5 \\
                12.5
            probe ssbo uint 1 0 == 0x40900000
            probe ssbo float 1 0 ~= 4.505
            tolerance 10%
            probe ssbo float 1 0 ~= 4.9
            probe ssbo float 1 0 < 5 9
            probe ssbo float 1 0 != nan""")
        self.passes(text)
        self.passes(text.replace("\n", "\r"))
        self.passes("\ufeff" + text.replace("\n", "\r\n").rstrip())

    def test_layouts_of_written_values(self):
        self.passes(script("""
            ubo 0 subdata float 0 1 2
            ubo 0 subdata mat2 32 3 4 5 6
            ssbo 1:0.1 subdata i8vec3 16 -1 2 3 4 5 6
            ssbo 1:0.1 subdata int64_t 24 -9223372036854775808
            compute 1 1 1
            probe ssbo vec2 1:0.1 0 == 2 5
            probe ssbo uint8_t 1:0.1 16 == 255 2 3 0 4
            probe ssbo uint64_t 1:0.1 24 == 9223372036854775808""", """#version 450
            layout(binding = 0) uniform In { float numbers[2]; mat2 matrix; };
            layout(set = 1, binding = 0) buffer Out { vec2 pair; } outputs[2];
            void main() { outputs[1].pair = vec2(numbers[1], matrix[1].x); }\n"""))

    def test_assembly_section(self):
        assembly = subprocess.check_output(["spirv-dis", self.folder / self.spirv("a.spv")],
                                           text=True)
        self.passes(script(DOUBLE + "probe ssbo float 1 12 == 8", assembly, "compute shader spirv"))

    def test_failed_probes(self):
        for probe, cause in {"vec4 1 0 == 2 4 6.5 8": "at byte 8: found 6, expected == 6.5",
                             "float 1 0 ~= 2.02": "found 2",
                             "float 1 0 ~= nan": "found 2", "float 1 0 > 2": "found 2",
                             "int 1 0 < -1": "found 1073741824",
                             "vec2 1 12 == 8 0": "byte 20 of a buffer of 16",
                             "float 5 0 == 0": "buffer of 0"}.items():
            with self.subTest(probe):
                self.fails(script(f"{DOUBLE}probe ssbo {probe}"),
                           f":{FIRST_COMMAND + 2}: error: .*{cause}")

    def test_malformed_commands(self):
        for command, cause in {"dispatch 1 1 1": "a command, found 'dispatch'",
                               "compute 1 1": "number of workgroups",
                               "compute 1 1 1 1": "end of the line", "push vec5 0 1": "a type",
                               "push vec2 0 1": "a number",
                               "push uint8_t 0 256": "fits the type",
                               "push uint 0 -1": "fits the type",
                               "push float 0 1,5": "'1,5'", "push int 4094 1": "push constants end",
                               "ssbo 1 4000000000": "at most", "ssbo one 4": "a binding",
                               "probe ssbo int 1 0 = 1": "a comparison",
                               "tolerance 1 2": "a tolerance",
                               "draw rect -1 -1 2 2": "no .vertex shader. section",
                               "[tests]": "known section"}.items():
            with self.subTest(command):
                self.fails(script(command), f":{FIRST_COMMAND}: error: .*{cause}")
        self.fails("[test]\n", ": error: .*no shader")

    def test_shader_errors_carry_the_line_of_the_script(self):
        self.fails("\n\n" + script("", SHADER.replace("* SCALE", "* unknown")),
                   ":9: error: 'unknown'")

    def test_an_endless_loop_is_an_error(self):
        shader = SHADER.replace("void main() {", "void main() { while (bias == 0) values[0]++;")
        self.fails(script(DOUBLE, shader), f":{FIRST_COMMAND + 1}: error: .*5000", "--max-steps",
                   "5000")

    def test_summary_and_statistics_keep_their_order(self):
        names = [self.write(f"{k}.vk_shader_test",
                            script(f"{DOUBLE}probe ssbo float 1 0 == {k % 3}")) for k in range(9)]
        *lines, summary = self.lathe("run", *TARGET, "-j", "4", "--stats", "-", *names, status=1,
                                     message="^0.*\n1.*\n3.*\n4.*\n6.*\n7.*\n$").splitlines()
        self.assertEqual(summary, b"3 passed, 6 failed")
        self.assertEqual([(row["ok"], row["waves"]) for row in map(json.loads, lines)],
                         [(False, 1), (False, 1), (True, 1)] * 3)


class Dispatches(ProgramTest):
    def dispatch(self, *options, **expectations):
        self.write("in", struct.pack("8f", *range(8)))
        return self.lathe("run", *TARGET, self.write("a.comp", SHADER), "--groups", "2,1,1",
                          *options, **expectations)

    def test_constants_and_push_constants(self):
        self.write("push", struct.pack("f", 0.5))
        for value, scale in {"-3": -3, "0.25": 0.25, "1e1": 10, "0x40800000": 4}.items():
            printed = self.dispatch("--spec", f"3={value}", "--push", "push", "--buffer", "0:1=in",
                                    "--output", "0:1=-")
            self.assertEqual(struct.unpack("8f", printed), tuple(scale * x + 0.5 for x in range(8)))

    def test_buffers_must_match_the_module(self):
        for options, cause in {
            "": "binding 0:1 needs a --buffer",
            "--buffer 0:2=in": "no binding 0:2",
            "--buffer 0:1.1=in": "no element 1",
            "--buffer 0:1=none": "cannot read none",
            "--buffer 0:1=in --address 8=in --output 0:1=out": "beyond the 4 bytes",
        }.items():
            with self.subTest(options):
                self.dispatch(*options.split(), status=1, message=f"^a.comp: error: .*{cause}")
                self.assertEqual(self.files(), {"a.comp", "in"})


if __name__ == "__main__":
    unittest.main()
