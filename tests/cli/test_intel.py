"""Target `tgl`: its zebins as Intel's runtime reads them, and the images that it refuses."""
import struct
import subprocess
import unittest

from cli.program import ProgramTest

TGL = ["-t", "tgl"]
EVERY_INPUT = """#version 450
layout(local_size_x = 4) in;
layout(binding = 1) buffer Values { uint values[]; };
layout(push_constant) uniform Push { uint bias; };
const uint table[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71};
shared uint passed[4];
void main() {
    uint i = gl_LocalInvocationIndex;
    passed[i] = table[values[i]];
    barrier();
    values[i] = passed[3 - i] + bias + 100 * values.length() + 1000 * gl_NumWorkGroups.x;
}
"""
NAMES = {b"main": "main", b"true": "true", b"a: b # [c]": "a: b # [c]",
         b"x'\n  - name: \"y\\": "x%27%0A  - name: \"y%5C", b"50%\xc3\xa9": "50%25%C3%A9"}


class Zebins(ProgramTest):
    def named(self, name):
        """glslang damages bytes above 127, so the name goes in afterward."""
        blank = b"Q" * len(name)
        source = self.folder / self.write("a.comp", EVERY_INPUT)
        subprocess.run(["glslangValidator", "--quiet", "-V", "--source-entrypoint", "main", "-e",
                        blank, "-o", self.folder / "a.spv", source], check=True)
        return self.write("a.spv", self.read("a.spv").replace(blank, name))

    def test_any_name_stays_text(self):
        self.write("in", struct.pack("5I", 19, 0, 4, 1, 0))
        self.write("push", struct.pack("I", 10000))
        for name, shown in NAMES.items():
            with self.subTest(name):
                self.lathe("compile", *TGL, "-o", "a.elf", self.named(name))
                report = subprocess.run(["ocloc", "validate", "-file", self.folder / "a.elf"],
                                        capture_output=True, text=True, check=True).stdout
                self.assertIn("Binary contains 1 kernels", report)
                self.assertIn(f"Kernel #0 named {shown}:\n", report)
                self.lathe("run", *TGL, "a.spv", "--groups", "1,1,1", "--push", "push",
                           "--buffer", "0:1=in", "--output", "0:1=out")
                self.assertEqual(struct.unpack("5I", self.read("out")),
                                 (11503, 11511, 11502, 11571, 0))


class Refusals(ProgramTest):
    def test_a_format_that_the_data_port_cannot_read(self):
        module = self.spirv("a.spv", """#version 450
            layout(binding = 0) buffer Out { uvec4 result; };
            layout(binding = 1, rgb10_a2ui) uniform coherent uimage2D t;
            void main() { result = imageLoad(t, ivec2(1)); }""")
        self.lathe("compile", *TGL, "--emit", "none", module, status=1,
                   message="Rgb10a2ui image only if it is NonWritable")


if __name__ == "__main__":
    unittest.main()
