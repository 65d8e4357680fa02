"""Lathe as others get it, used by programs outside the checkout. Nothing is installed for good."""
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from manual import ROOT, commands_in, run
from tools import LATHE

SCALED = "made 148.5 of 99"
SHADERS = """cmake_minimum_required(VERSION 3.25)
project(shaders LANGUAGES C)
find_package(lathe REQUIRED)
lathe_add_shaders(kernels GPU "RX 9070" EMIT asm SOURCES a.comp DEFINES "MORE=1 + 2"
                  INCLUDE_DIRECTORIES "my headers" OPTIONS --wave 64)
"""


def new_folder(test):
    folder = Path(test.enterClassContext(tempfile.TemporaryDirectory()))
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder


class Deb(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = new_folder(cls)
        run('cpack --config "$BUILD/CPackConfig.cmake" -B "$PWD/packed" && '
            "dpkg-deb --extract packed/*.deb root", cls.folder)
        cls.prefix = cls.folder / "root/usr"
        cls.libraries = next(cls.prefix.glob("lib*/**/liblathe.so")).parent

    def shell(self, command):
        return run(command, self.folder, PATH=f"{self.prefix}/bin:{os.environ['PATH']}",
                   CMAKE_PREFIX_PATH=str(self.prefix), LD_LIBRARY_PATH=str(self.libraries),
                   PKG_CONFIG_PATH=f"{self.libraries}/pkgconfig")

    def test_the_commands_of_the_manual(self):
        printed = [self.shell(command) for heading in ("Using it", "Examples")
                   for command in commands_in("docs/library.md", heading)]
        self.assertEqual(sum(SCALED in text for text in printed), 4)

    def test_the_libraries_are_small_and_keep_to_themselves(self):
        self.assertLess((self.libraries / "liblathe.so").stat().st_size, 1_500_000)
        for library in (self.libraries / "liblathe", self.libraries / "liblathe_sim"):
            needed = re.findall(r"NEEDED.*\[(\w+)", self.shell(f"readelf -d {library}.so"))
            self.assertIn(set(needed), ({"libc"}, {"libc", "libm"}))
            shared, static = (self.shell(f"nm -j --defined-only {names}").split()
                              for names in (f"-D {library}.so", f"-g {library}.a"))
            self.assertEqual(shared, static)
            self.assertEqual({name[:6] for name in shared}, {"lathe_"})

    def test_each_header_stands_alone_in_c_and_cpp(self):
        headers = " ".join(map(str, self.prefix.glob("include/lathe/*.h")))
        for compiler in ("cc -x c -std=c11", "c++ -x c++"):
            self.shell(f"{compiler} -Wall -Wextra -Werror -fsyntax-only -I {self.prefix}/include "
                       + headers)

    def test_what_else_it_holds(self):
        self.assertRegex(self.shell("dpkg-deb --field packed/*.deb Depends"), "libc6")
        page = self.shell("zcat -f root/usr/share/man/man1/lathe.1* | groff -man -ww -Tascii -P-cbu"
                          " 2>&1")
        self.assertNotIn("warning", page)
        for option in re.findall(r"^  (-\S+)", self.shell("lathe help compile"), re.M):
            self.assertRegex(page, f"(?m)^ +{option}")
        self.assertIn("_lathe", self.shell(
            "source root/usr/share/bash-completion/completions/lathe; complete -p lathe"))

    def test_shaders_are_built_again_when_an_included_file_changes(self):
        project = self.folder / "shaders"
        header = project / "my headers/value.h"
        header.parent.mkdir(parents=True)
        (project / "CMakeLists.txt").write_text(SHADERS)
        (project / "a.comp").write_text("#version 450\nlayout(binding = 0) buffer B { uint b; };\n"
                                        "#include <value.h>\nvoid main() { b = VALUE + MORE; }\n")
        self.shell("cmake -G Ninja -S shaders -B shaders/build")
        for value in (0x1230, 0x4560):
            header.write_text(f"#define VALUE {value}\n")
            self.shell("cmake --build shaders/build")
            self.assertIn(hex(value + 3), (project / "build/kernels/a.comp.s").read_text())
            self.assertIn("no work", self.shell("cmake --build shaders/build"))


class Git(unittest.TestCase):
    def test_fetch_content(self):
        folder = new_folder(self)
        for part in ("cmake", "include", "src"):
            shutil.copytree(ROOT / part, folder / "origin" / part)
        shutil.copy(ROOT / "CMakeLists.txt", folder / "origin")
        run("git init -qb main && git add . && "
            "git -c user.name=test -c user.email=test -c commit.gpgsign=false commit -qm Lathe",
            folder / "origin")
        run(f"cmake -G Ninja -S examples/embed -B build -DLATHE_GIT={folder.as_uri()}/origin "
            "-DLATHE_PROGRAM=OFF -DLATHE_LTO=OFF && cmake --build build --parallel 1", folder)
        run(f"{LATHE} compile --emit spv examples/embed/scale.comp", folder)
        for target in ("gfx1100", "tgl"):
            self.assertIn(SCALED, run(f"build/embed {target} <scale.spv", folder))


if __name__ == "__main__":
    unittest.main()
