"""Runs the program in an empty folder, as a user would."""
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from tools import LATHE, translate

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TARGET = ["-t", "gfx1100"]
SHADER = """#version 450
layout(local_size_x = 4) in;
layout(constant_id = 3) const float SCALE = 2;
layout(binding = 1) buffer Values { float values[]; };
layout(push_constant) uniform Push { float bias; };
void main() { values[gl_GlobalInvocationID.x] = values[gl_GlobalInvocationID.x] * SCALE + bias; }
"""


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def files(self):
        return {str(path.relative_to(self.folder))
                for path in self.folder.rglob("*") if path.is_file()}

    def spirv(self, name, source=SHADER, stage="comp"):
        return self.write(name, translate(source, stage, vulkan_minor=0))

    def lathe(self, *arguments, status=0, message=None, **options):
        """Return the standard output. Without a `message` to match, there must be none."""
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([LATHE, *arguments], cwd=self.folder, stderr=subprocess.PIPE,
                              **options)
        errors = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, errors)
        self.assertRegex(errors, message or r"\A\Z")
        return done.stdout

    def compile(self, *arguments, **options):
        return self.lathe("compile", *TARGET, *arguments, **options)

    def statistics(self, *arguments, **options):
        printed = self.compile("--emit", "none", "--stats", "-", *arguments, **options)
        return [json.loads(line) for line in printed.splitlines()]


class ScriptTest(ProgramTest):
    def passes(self, text):
        self.assertEqual(self.lathe("run", *TARGET, self.write("a.vk_shader_test", text)),
                         b"1 passed, 0 failed\n")

    def fails(self, text, message, *options):
        printed = self.lathe("run", *TARGET, *options, self.write("a.vk_shader_test", text),
                             status=1,
                             message=f"^a.vk_shader_test{message}")
        self.assertEqual(printed, b"0 passed, 1 failed\n")
