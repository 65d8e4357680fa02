"""`lathe report`, as Chromium shows it. With $SCREENSHOTS naming a folder, pictures go there."""
import os
import re
import unittest
from pathlib import Path

from cli.browser import Browser
from cli.program import EXAMPLES, SHADER, ProgramTest

AMD, INTEL = "[data-target=gfx1100]", "[data-target=tgl]"
MARKUP = "</script><img src=x onerror=alert(1)><!--<script>&amp;"
# 120 values that are all alive at once, in each of 16 rounds.
BIG = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    float v[120];
    [[unroll]] for (int i = 0; i < 120; i++) v[i] = data[id + 64 * i];
""" + "".join(f"""    if (data[{k}] > v[{k}])
        [[unroll]] for (int i = 0; i < 120; i++) v[i] = sin(v[i]) * v[(i + {k + 1}) % 120];
""" for k in range(16)) + """    [[unroll]] for (int i = 0; i < 120; i++) data[id + 64 * i] = v[i];
}
"""


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


class Report(ProgramTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def show(self, *arguments, scheme="light", **expected):
        self.lathe("report", "-o", "page.html", *arguments, **expected)
        self.browser.open(self.folder / "page.html", scheme)
        self.addCleanup(self.check_page)
        return self.browser

    def check_page(self):
        if "SCREENSHOTS" in os.environ:
            self.browser.screenshot(Path(os.environ["SCREENSHOTS"], f"{self._testMethodName}.png"))
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown", "Log.entryAdded"), [])
        self.assertEqual(len(self.browser.seen("Network.requestWillBeSent")), 1)

    def test_source_and_code_are_linked(self):
        page = self.show(EXAMPLES / "mandelbrot.comp")
        figures = self.statistics(EXAMPLES / "mandelbrot.comp")[0]
        self.assertEqual(page.texts("#targets tbody tr:first-child .number")[0],
                         str(figures["instructions"]))
        self.assertRegex(page.texts(".refused")[0], "hsw does not support")

        page.click(f"{AMD} .row", "v_cvt_f32_u32", 0.3)
        self.assertIn("rounds_to_escape(mix", page.texts(".source .selected")[0])
        self.assertIn("math.inv", "".join(page.texts(f"{INTEL} .selected")))
        page.click(".source .row", "z = vec2(", 0.2)
        self.assertRegex("".join(page.texts(f"{AMD} .selected")), "v_fma")
        self.assertEqual(set(page.texts(".target .selected .line")), {"24"})
        self.assertEqual(page.texts(".source .selected .cost")[0],
                         str(len(page.texts(f"{AMD} .selected"))))

    def test_views_and_targets_in_the_dark(self):
        page = self.show(EXAMPLES / "mandelbrot.comp", scheme="dark")
        colours = "['color', 'backgroundColor'].map(key => getComputedStyle(document.body)[key])"
        for is_dark in (True, False):
            ink, paper = map(brightness, page.evaluate(colours))
            self.assertGreater(ink - paper if is_dark else paper - ink, 150)
            page.click("#theme")

        page.click("#targets label", "gfx900", 0.1)
        self.assertEqual(page.texts(".target:not([hidden]) h2"), ["gfx1100", "tgl", "gfx900"])
        page.click("#targets label", "gfx900", 0.1)
        page.click(f"{INTEL} button", "Passes")
        self.assertIn(".contract", page.texts(f"{INTEL} .rule"))
        page.click(f"{AMD} button", "Control flow")
        self.assertEqual(len(page.texts(f"{AMD} .edge.back")), 1)
        page.click(f"{AMD} .block", "line 22")
        self.assertIn("dot(z, z)", page.texts(".source .selected")[0])
        page.click(f"{AMD} button", "Control flow")
        self.assertIn("line 22", "".join(page.texts(f"{AMD} .block.selected")))

    def test_every_pass_says_what_it_does(self):
        page = self.show("-t", "gfx1100", EXAMPLES / "mandelbrot.comp")
        passes = "[...Object.keys(compiled[0].passes), ...compiled[0].steps.map(([name]) => name)]"
        self.assertEqual({name for name in page.evaluate(passes) if "." not in name},
                         set(page.evaluate("Object.keys(PASS_JOBS)")))

    def test_a_big_shader(self):
        page = self.show("-t", "gfx1100,tgl", self.write("big.comp", BIG))
        self.assertGreater(self.statistics("big.comp")[0]["instructions"], 4000)
        self.assertLess(len(page.texts(".row")), 300)
        self.assertRegex(page.texts(f"{AMD} .limiting")[0], "vector registers")
        self.assertRegex(page.texts(f"{AMD} .advice")[0], r"would fit with \d+ registers")
        page.click(f"{AMD} input")
        page.type("s_endpgm", "Enter")
        self.assertIn("s_endpgm", page.texts(f"{AMD} .cursor")[0])
        page.click(f"{AMD} .plot", across=0.5)
        self.assertIn("sin(v[i])", page.texts(".source .selected")[0])

    def test_names_stay_text(self):
        name = self.write("<b onclick=x>.comp", f"{SHADER}// {MARKUP}\n".encode() + b"// \xe9\n")
        page = self.show("-t", "gfx1100", name)
        self.assertEqual(page.texts("h1"), [name])
        self.assertEqual(page.texts(".source .text")[-2:], [f"// {MARKUP}", "// \ufffd"])
        self.assertEqual(page.texts("img, [onclick]"), [])

    def test_a_module_without_source_and_a_target_that_refuses(self):
        page = self.show("-t", "hsw", "-t", "Radeon RX 7900 XTX", self.spirv("a.spv"), status=1,
                         message="^a.spv: error: hsw: ")
        page.click(f"{AMD} .row", "buffer_store", 0.3)
        self.assertRegex(page.texts(".source .selected")[0], "OpStore")

    def test_no_page_for_a_shader_that_nothing_takes(self):
        self.lathe("report", self.write("bad.spv", "bad"), status=1, message="^bad.spv: error: ")
        self.assertEqual(self.files(), {"bad.spv"})


if __name__ == "__main__":
    unittest.main()
