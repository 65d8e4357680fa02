"""`lathe diff`: its totals, its lists and its thresholds."""
import json
import unittest

from cli.program import EXAMPLES, ProgramTest


def row(file, instructions=100, **others):
    return {"file": file, "target": "gfx1100", "ok": True, "instructions": instructions,
            "occupancy": 16, "spills": 0, **others}


class Diff(ProgramTest):
    def diff(self, before, after, *options, **expected):
        for name, rows in (("a", before), ("b", after)):
            self.write(name, "".join(json.dumps(each) + "\n" for each in rows))
        return self.lathe("diff", *options, "a", "b", **expected).decode()

    def test_totals_and_lists(self):
        refused = {"ok": False, "error": "too\x1b big"}
        printed = self.diff(
            [row("same"), row("better"), row("best"), row("worse"), row("broken"), row("gone"),
             row("mended", **refused)],
            [row("new"), row("worse", 110, occupancy=8), row("better", 90), row("best", 50),
             row("same"), row("broken", **refused), row("mended")])
        for pattern in (r"Shaders compared: 4\n", r"instructions +400 +350 +-12.50% +2 +1\n",
                        r"occupancy +64 +56 +-12.50% +0 +1\n",
                        r"Helped in instructions: 2\n +100 +50 +-50.00%  best\n.*  better\n",
                        r"Hurt in instructions: 1\n +100 +110 +\+10.00%  worse\n",
                        r"Newly refused: 1\n  broken: too\? big\n",
                        r"No longer refused: 1\n  mended",
                        r"first file: 1\n  gone\n", r"second file: 1\n  new\n"):
            self.assertRegex(printed, pattern)
        self.assertRegex(self.lathe("diff", "--top", "1", "a", "b"), rb"best\n  and 1 more\n")
        self.assertIn(b"Hurt in occupancy: 1", self.lathe("diff", "--metric=occupancy", "a", "b"))

    def test_thresholds(self):
        before, after = [row("x"), row("y")], [row("x", 110, spills=1), row("y", 92, occupancy=12)]
        for option, cause in (("--threshold=1", None), ("--threshold=0.9%", "total is 1.00% worse"),
                              ("--shader-threshold=10", None),
                              ("--shader-threshold=9", "x is 10.00% worse"),
                              ("--threshold=occupancy=12", "occupancy: the total is 12.50% worse"),
                              ("--threshold=spills=1000", "spills: the total was 0"),
                              ("--threshold=cycles=5", "no shader has cycles")):
            with self.subTest(option):
                self.diff(before, after, option, status=int(bool(cause)),
                          message=cause and f"^b: error: .*{cause}")
        self.diff(after, before, "--threshold=0", "--threshold=spills=0", "--threshold=occupancy=0")
        self.diff(before, [row("x"), row("y", ok=False)], "--threshold=50", status=1,
                  message="newly refused shaders: 1")

    def test_targets(self):
        self.assertIn("from gfx1100 to tgl", self.diff([row("x")], [row("x", target="tgl")]))
        self.assertRegex(self.diff([row("x"), row("x", 7, target="tgl")],
                                   [row("x", 9, target="tgl"), row("x")]),
                         r"Hurt in instructions: 1\n +7 +9 .* x on tgl\n")

    def test_a_script_counts_all_its_shaders(self):
        sides = ([row("x", 5, shaders=[{"instructions": n}, {"instructions": 5}])] for n in (1, 2))
        self.assertRegex(self.diff(*sides), "instructions +6 +7 ")

    def test_files_as_they_are_written_and_saved(self):
        self.write("a", self.compile("--emit=none", "--stats=-", "-O0", EXAMPLES / "blur.hlsl"))
        after = self.compile("--emit=none", "--stats=-", EXAMPLES / "blur.hlsl")
        printed = self.lathe("diff", "--threshold=0", "a", "-", input=after)
        self.assertIn(b"Helped in instructions: 1", printed)
        self.write("b", b"\xef\xbb\xbf\r\n" + after.rstrip() + b"\r\n\r\n1 passed, 0 failed")
        self.assertEqual(self.lathe("diff", "a", "b"), printed)

    def test_bad_files(self):
        self.write("a", json.dumps(row("x")))
        for text, message in (("", "b: error: .*no statistics"), ("\n{", "b:2: error: .*JSON"),
                              ("[1]", 'b:1: error: .*"file"'),
                              (json.dumps(row("x", "1,000")), "b:1: error: .*not a number"),
                              (json.dumps(row("x")).encode("utf-16"), "b: error: .*UTF-8"),
                              (json.dumps(row("y")), "b: error: no shader is in both")):
            self.lathe("diff", "a", self.write("b", text), status=1, message=f"^{message}")


if __name__ == "__main__":
    unittest.main()
