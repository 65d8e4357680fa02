"""Runs the commands that the README and the program's pages show, in their order."""
import os
import re
import unittest
from pathlib import Path

from cli.program import EXAMPLES, ProgramTest
from manual import ROOT, commands_in, run
from tools import LATHE

PAGES = ("README.md", "docs/command-line.md", "docs/inspecting.md")


class Manual(ProgramTest):
    def test_commands(self):
        (self.folder / "examples").symlink_to(EXAMPLES)
        (self.folder / "build").symlink_to(Path(LATHE).parent)
        for page in (*PAGES, "docs/ir.md"):  # the last has grammar among its blocks
            commands = [each for each in commands_in(page) if page in PAGES or "lathe " in each]
            self.assertTrue(commands, page)
            for command in commands:
                if command.startswith("make "):  # it would build, or run this very test
                    run(command.replace("make", "make --dry-run", 1), ROOT)
                else:
                    run(command, self.folder, PATH=f"{self.folder}/build:{os.environ['PATH']}")

    def test_every_option_is_described(self):
        text = "".join((ROOT / page).read_text() for page in PAGES[1:])
        for command in re.findall(r"^  ([a-z]+)  ", self.lathe("--help").decode(), re.M):
            for option in re.findall(r"^  (-\S+)", self.lathe("help", command).decode(), re.M):
                self.assertIn(f"`{option}", text)

    def test_links_lead_somewhere(self):
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
            for link in re.findall(r"\]\((?!http)([\w./-]+)[#)]", page.read_text()):
                self.assertTrue((page.parent / link).exists(), f"{page.name}: {link}")


if __name__ == "__main__":
    unittest.main()
