"""Wrong usage ends with status 2 and a message that names the cause, before any work is done."""
import os
import pty
import subprocess
import time
import unittest

from cli.program import EXAMPLES, TARGET, ProgramTest
from tools import LATHE, call

COMPILE, RUN = "compile -t gfx1100 a.spv", "run -t gfx1100 a.spv"
WRONG = {
    "": "no command",
    "assemble": "unknown command 'assemble'",
    "targets gfx1100": "no arguments",
    "compiel": "did you mean 'compile'",
    "compile -t gfx110 a.spv": "did you mean 'gfx1100'",
    "compile -t rx7900xtz a.spv": "did you mean 'Radeon RX 7900 XT",
    "compile -t rtx4090 a.spv": "see 'lathe targets'",
    "compile -t gfx1100,tgl a.spv": "takes one target",
    "compile -t tgl --wave 32 a.spv": "--wave is for AMD",
    f"{COMPILE} --anotate": "did you mean '--annotate'",
    f"{COMPILE} --disable contract": "did you mean 'combine.contract'",
    f"{COMPILE} --annotate --emit elf": "is for assembly",
    f"{COMPILE} -D =1": "NAME=VALUE",
    f"{COMPILE} --stage geometry": "compute, vertex or fragment",
    f"{COMPILE} --depfile a.d b.spv": "takes one input",
    f"{COMPILE} --depfile a.spv": "would replace a.spv",
    "report a.spv -o a.spv": "replace the input",
    "diff a.spv": "two files",
    "diff a b --threshold spils=1": "did you mean 'spills'",
    "diff a b --threshold -1": "PERCENT",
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

    def test_products_are_targets(self):
        self.spirv("a.spv")
        for name, target in (("AMD Radeon RX 7900 XTX (RADV NAVI31)", "gfx1100"), ("TGL", "tgl"),
                             ("rx-9070xt", "gfx1201"), ("steam deck", "gfx1033"),
                             ("RX 7700", "gfx1101"), ("RX 7700S", "gfx1102"),
                             ("Intel(R) Iris(R) Xe Graphics", "tgl")):
            self.assertEqual(self.statistics("-t", name, "a.spv")[0]["target"], target)

    def test_bash_completes(self):
        def offers(*words):
            script = f"""source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD={len(words)}
                         _lathe "$1"; echo "${{COMPREPLY[@]}}" """
            return call("bash", "-c", script, "bash", EXAMPLES.parent / "packaging/completion.bash",
                        LATHE, *words).split()

        self.assertEqual(offers("di"), ["disasm", "diff"])
        self.assertEqual(offers("report", "-t", "tgl,gfx12"), ["tgl,gfx1200", "tgl,gfx1201"])
        self.assertEqual(offers("compile", "--em"), ["--emit"])
        self.assertEqual(offers("compile", "--emit", "a"), ["asm"])
        self.assertEqual(offers("compile", "--disable", "post-ra.fold"), ["post-ra.fold-dpp"])
        self.assertEqual(offers("compile", "-o", "") + offers("diff", "--em"), [])

    def test_a_long_batch_shows_progress_at_a_terminal(self):
        os.mkfifo(self.folder / "slow.spv")
        module = self.read(self.spirv("a.spv"))
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen([LATHE, "compile", *TARGET, "--emit=none", "slow.spv", "missing"],
                              cwd=self.folder, stderr=theirs, env={"TERM": "xterm"}):
            with open(self.folder / "slow.spv", "wb") as pipe:
                time.sleep(0.6)
                pipe.write(module)
        os.write(theirs, b"$")
        shown = b""
        while not shown.endswith(b"$"):
            shown += os.read(ours, 1000)
        os.close(theirs)
        self.assertRegex(shown, rb"^\r\[#+ +\] 1 of 2, 0 failed.*\r\x1b\[Kmissing: error: ")

    def test_every_listed_target_compiles(self):
        targets = [line.split()[0] for line in self.lathe("targets").decode().splitlines()]
        self.assertIn("gfx1100", targets)
        self.spirv("a.spv")
        self.spirv("hsw.spv", "#version 450\nvoid main() { gl_Position = vec4(1); }", "vert")
        for target in targets:
            self.lathe("compile", "-t", target, "--emit", "none",
                       "hsw.spv" if target == "hsw" else "a.spv")


if __name__ == "__main__":
    unittest.main()
