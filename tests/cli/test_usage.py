"""Wrong usage ends with status 2 and a message that names the cause, before any work is done."""
import unittest

from cli.program import ProgramTest

COMPILE, RUN = "compile -t gfx1100 a.spv", "run -t gfx1100 a.spv"
WRONG = {
    "": "no command",
    "assemble": "unknown command 'assemble'",
    "targets gfx1100": "no arguments",
    "compile a.spv": "no target",
    "compile -t gfx1100": "no input",
    "compile -t gfx42 a.spv": "gfx42",
    f"{COMPILE} --fast": "unknown option '--fast'",
    f"{COMPILE} -x": "unknown option '-x'",
    f"{COMPILE} -o": "-o needs a path",
    f"{COMPILE} --validate=yes": "takes no value",
    f"{COMPILE} --emit exe": "elf, bin, asm, ir, spv or none, not 'exe'",
    f"{COMPILE} --wave 48": "32 or 64",
    f"{COMPILE} --simd 32": "--simd is for Intel",
    f"{COMPILE} -j 0": "-j needs",
    f"{COMPILE} -O9": "-O needs",
    f"{COMPILE} --repeat 2x": "--repeat needs",
    f"{COMPILE} --max-registers -1": "--max-registers needs",
    f"{COMPILE} --spec 1": "ID=NUMBER",
    f"{COMPILE} --spec 1=one": "ID=NUMBER",
    f"{COMPILE} --disable combine,nothing": "nothing",
    f"{COMPILE} --after combine": "--emit ir",
    f"{COMPILE} --emit ir --after nothing": "nothing",
    f"{COMPILE} --groups 1,1,1": "does not take --groups",
    f"{COMPILE} b.spv -o out.elf": "both be written to out.elf",
    f"{COMPILE} b.spv -o -": "both be written",
    f"{COMPILE} other/a.comp": r"both be written to \./a\.elf",
    f"{COMPILE} -o a.spv": "replace the input",
    RUN: "needs --groups",
    f"{RUN} --groups 1,1": "X,Y,Z",
    f"{RUN} --groups 1,0,1": "X,Y,Z",
    f"{RUN} b.spv --groups 1,1,1": "one shader",
    f"{RUN} --groups 1,1,1 --buffer 0=in": "SET:BINDING",
    f"{RUN} --groups 1,1,1 --address 0:1=in": "OFFSET=FILE",
    f"{RUN} --groups 1,1,1 --buffer 0:1=in --buffer 0:1=again": "another buffer",
    f"{RUN} --groups 1,1,1 --buffer 0:1=in --output 0:2=out": "matches the --output",
    "run -t gfx1100 a.vk_shader_test --groups 1,1,1": "its own dispatches",
}


class Usage(ProgramTest):
    def test_wrong_usage(self):
        self.spirv("a.spv")
        for line, cause in WRONG.items():
            with self.subTest(line):
                self.assertEqual(self.lathe(*line.split(), status=2,
                                            message=f"^lathe: error: .*{cause}"), b"")
                self.assertEqual(self.files(), {"a.spv"})

    def test_help(self):
        self.assertIn(b"usage: lathe COMMAND", self.lathe("--help"))
        self.assertEqual(self.lathe("run", "-h"), self.lathe("help", "run"))
        self.assertIn(b"--groups", self.lathe("run", "-h"))
        self.assertNotIn(b"--groups", self.lathe("compile", "--help"))

    def test_every_listed_target_compiles(self):
        targets = [line.split()[0] for line in self.lathe("targets").decode().splitlines()]
        self.assertIn("gfx1100", targets)
        self.spirv("a.spv")
        for target in targets:
            self.lathe("compile", "-t", target, "--emit", "none", "a.spv")


if __name__ == "__main__":
    unittest.main()
