"""`lathe compile` and `lathe opt`: inputs, outputs, messages and statistics."""
import argparse
import os
import resource
import signal
import stat
import subprocess
import unittest
from pathlib import Path

from cli.program import SHADER, TARGET, ProgramTest
from dispatch import on
from machine_code import check_encodings
from machines import GENERATIONS
from tools import call

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/mandelbrot.comp"
ELF_MAGIC = b"\x7fELF"


class Outputs(ProgramTest):
    def test_default_places(self):
        self.spirv("in/a.b.spv")
        self.assertEqual(self.compile("in/a.b.spv"), b"")
        self.assertTrue(self.read("a.b.elf").startswith(ELF_MAGIC))
        self.assertIn(b"s_endpgm", self.compile("--emit", "asm", "in/a.b.spv"))
        self.assertEqual(self.compile("--emit", "none", "in/a.b.spv"), b"")
        self.assertEqual(self.files(), {"in/a.b.spv", "a.b.elf"})

    def test_a_folder_gets_a_file_for_each_input(self):
        inputs = [self.spirv("out/a.spv"), self.write("b.comp", SHADER)]
        for kind in ("elf", "bin", "asm", "ir"):
            self.compile("--emit", kind, "-o", "out", *inputs)
        self.assertEqual(self.files() - set(inputs),
                         {f"out/{stem}.{extension}" for stem in "ab"
                          for extension in ("elf", "bin", "s", "ir")})
        self.assertIn(self.read("out/a.bin"), self.read("out/a.elf"))

    def test_streams_threads_and_repeats_give_the_same_bytes(self):
        self.compile(self.spirv("a.spv"))
        self.assertEqual(self.compile("-", "-o", "-", input=self.read("a.spv")), self.read("a.elf"))
        self.compile("-j", "4", "--repeat", "3",
                     *(self.write(f"{k}.spv", self.read("a.spv")) for k in range(9)))
        self.assertEqual({self.read(f"{k}.elf") for k in range(9)}, {self.read("a.elf")})

    def test_a_failed_write_leaves_the_old_file(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.write("a.elf", "old")
        self.compile(self.spirv("a.spv"), status=1, message="^a.spv: error: cannot write .*a.elf",
                     preexec_fn=limit_file_size)
        self.assertEqual((self.files(), self.read("a.elf")), ({"a.spv", "a.elf"}, b"old"))

    def test_links_and_pipes_are_written_through(self):
        (self.folder / "link").symlink_to(self.write("file", "old"))
        self.compile(self.spirv("a.spv"), "-o", "link")
        self.assertTrue(self.read("file").startswith(ELF_MAGIC))
        os.mkfifo(self.folder / "pipe")
        reader = os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.compile("a.spv", "-o", "pipe")
        self.assertTrue(stat.S_ISFIFO((self.folder / "pipe").stat().st_mode))
        self.assertEqual(os.read(reader, 4), ELF_MAGIC)

    def test_unwritable_standard_output(self):
        with open(self.folder / self.spirv("a.spv")) as read_only:
            self.compile("--emit", "asm", "a.spv", stdout=read_only, status=1,
                         message="standard output")


class Inputs(ProgramTest):
    def test_bad_inputs_do_not_stop_the_others(self):
        module = self.read(self.spirv("good.spv"))
        bad = [self.write("empty.spv", b""), self.write("cut.spv", module[:-30]),
               self.write("text.spv", SHADER),
               "missing.spv", self.spirv("geometry.spv", "#version 450\nlayout(points) in;"
                                         "layout(points, max_vertices = 1) out; void main() {}",
                                         "geom")]
        self.compile("-j", "3", *bad, "good.spv", status=1,
                     message=r"\A" + "".join(f"{name}: error: .+\n" for name in bad) + r"\Z")
        self.assertEqual({name for name in self.files() if not name.endswith(".spv")}, {"good.elf"})

    def test_source_errors_name_the_file_and_line(self):
        self.write("lib/util.glsl",
                   "float f(float x) { return x; }\nfloat g() { return unknown; }\n")
        self.write("lib/a.comp", '#version 450\n#include "util.glsl"\nvoid main() {}\n')
        self.compile("lib/a.comp", status=1, message="^lib/util.glsl:2: error: 'unknown'")
        self.compile(self.write("b.comp", SHADER + "oops\n"), status=1,
                     message=r"^b.comp:\d+: error: .*syntax")
        self.compile(self.write("c.comp", '#version 450\n#include "c.h"\n'), status=1,
                     message="^c.comp:2: .*No such file")
        self.compile(self.write("d.spvasm", "OpCapability Shader\nOpOops\n"), status=1,
                     message="^d.spvasm:2: error: .*OpOops")

    def test_forms_of_one_shader_agree(self):
        assembly = subprocess.check_output(["spirv-dis", self.folder / self.spirv("a.spv")])
        windows = "\ufeff" + SHADER.replace("\n", "\r\n")
        for one, other in [("a.spv", self.write("a.spvasm", assembly)),
                           (self.write("a.comp", SHADER), self.write("WINDOWS.COMP", windows))]:
            self.assertEqual(self.compile("--emit", "bin", "-o", "-", one),
                             self.compile("--emit", "bin", "-o", "-", other))

    def test_entry_point(self):
        self.compile("--entry", "main", self.spirv("a.spv"))
        self.compile("--entry", "other", "a.spv", status=1, message="^a.spv: error: .*other")


class Statistics(ProgramTest):
    def test_keys(self):
        row, = self.statistics(self.spirv("a.spv"))
        code = self.compile("--emit", "bin", "-o", "-", "a.spv")
        fixed = dict(file="a.spv", target="gfx1100", stage="compute", ok=True, error=None,
                     subgroup_size=32,
                     spills=0, scratch_bytes=0, shared_bytes=0, occupancy=16)
        self.assertEqual({key: row[key] for key in fixed}, fixed)
        self.assertIsInstance(row["compile_us"], float)
        self.assertTrue(0 < 4 * row["instructions"] <= row["code_bytes"] <= len(code))
        self.assertTrue(row["vector_registers"] > 0 and row["scalar_registers"] > 0)
        self.assertLessEqual({"combine", "vectorize"}, row["passes"].keys())

    def test_refused_inputs_have_a_line_in_their_turn(self):
        names = [self.spirv("a.spv"), "missing.spv", str(EXAMPLE), self.write("bad.spv", "bad")] * 5
        rows = self.statistics("-j", "4", *names, status=1, message="missing.spv")
        self.assertEqual([(row["file"], row["ok"]) for row in rows],
                         list(zip(names, [True, False] * 10)))
        self.assertIn("No such file", rows[1]["error"])

    def test_odd_file_names_stay_valid_json(self):
        names = [self.spirv('"é\\\n.spv'), self.spirv(os.fsdecode(b"\xff.spv"))]
        self.assertEqual([row["file"] for row in self.statistics(*names)], [names[0], "\ufffd.spv"])

    def test_a_disabled_rule_does_not_fire(self):
        fired = [name for name in self.statistics(EXAMPLE)[0]["passes"] if "." in name][:2]
        row, = self.statistics("--disable", fired[0], "--disable", fired[1], EXAMPLE)
        self.assertFalse(any(row["passes"].get(name) for name in fired))


class Witnesses(ProgramTest):
    def test_llvm_agrees_on_the_encoding(self):
        for flags in ([], ["-O0"], ["--max-registers", "16"]):
            check_encodings([EXAMPLE], on(GENERATIONS[0], argparse.Namespace(options=flags)))

    def test_llvm_reads_the_object(self):
        self.compile(self.spirv("a.spv"))
        report = call("llvm-readelf-22", "--all", self.folder / "a.elf")
        for pattern in (r"Type: +DYN", r"OS/ABI: +AMDGPU - HSA", r"Flags: .*gfx1100",
                        r"FUNC +GLOBAL .* main\n",
                        r"64 OBJECT +GLOBAL .* main\.kd\n", r"\.symbol: +main\.kd",
                        r"\.wavefront_size: +32",
                        r"\.value_kind: +global_buffer",
                        r"amdhsa\.target: +'?amdgcn-amd-amdhsa--gfx1100"):
            self.assertRegex(report, pattern)


class Opt(ProgramTest):
    def test_printed_ir_is_read_back(self):
        text = self.compile("--emit", "ir", "-O0", EXAMPLE)
        again = self.lathe("opt", *TARGET, "--validate", "-", input=text)
        self.assertEqual(self.lathe("opt", *TARGET, self.write("a.ir", again)), again)
        self.assertLess(len(self.lathe("opt", *TARGET, "--passes", "combine", "a.ir")), len(again))

    def test_ir_after_a_pass(self):
        self.assertNotEqual(self.compile("--emit", "ir", "--after", "combine", EXAMPLE),
                            self.compile("--emit", "ir", EXAMPLE))

    def test_errors(self):
        self.lathe("opt", *TARGET, self.write("bad.ir", "\nnonsense\n"), status=1,
                   message="^bad.ir: error: .*2")
        self.write("a.ir", self.compile("--emit", "ir", EXAMPLE))
        self.lathe("opt", *TARGET, "--passes", "nothing", "a.ir", status=2, message="nothing")


if __name__ == "__main__":
    unittest.main()
