"""LLVM's tools as witnesses that Lathe's bytes are the instructions that it means."""
import io
import os
import re
import tempfile
from pathlib import Path

from tools import LATHE, Failure, call


def compile_all(modules, settings, kind, folder, *flags):
    """Return the files, in the order of the modules."""
    folder = folder / kind
    folder.mkdir()
    call(LATHE, "compile", *settings.flags, *flags, "--emit", kind, "-o", folder, *modules)
    files = {file.stem: file for file in folder.iterdir()}
    return [files[Path(module).stem] for module in modules]


def check_objects(objects, features):
    listing = call("llvm-objdump-22", "--disassemble", "--no-leading-addr", features, *objects)
    for file, text in zip(objects, listing.split("file format")[1:], strict=True):
        unknown = re.search(r"(<unknown>|\.long|\.byte|[iI]nvalid|Warning).*", text)
        if unknown or "s_endpgm" not in text:
            raise Failure(f"{file.stem}: llvm-objdump cannot decode "
                          + (unknown[0] if unknown else "to the end"))


def assemble(listings, settings, features, folder):
    """Return the code of one after the other."""
    source, object_file, code = (folder / f"all.{kind}" for kind in ("s", "o", "code"))
    source.write_text("".join(listing.read_text().replace(".L", f".L{k}_")
                              for k, listing in enumerate(listings)))
    call("llvm-mc-22", "--triple=amdgcn-amd-amdhsa", f"--mcpu={settings.target}", features,
         "--filetype=obj", "-o", object_file, source)
    call("llvm-objcopy-22", f"--dump-section=.text={code}", object_file)
    return code.read_bytes()


def check_encodings(modules, settings):
    """Each object must decode, and each listing must assemble to the raw code."""
    features = f"--mattr=+wavefrontsize{settings.wave}"
    features += ",+real-true16" * (settings.machine.generation >= 12)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        check_objects(compile_all(modules, settings, "elf", folder, "--validate"), features)
        theirs = io.BytesIO(
            assemble(compile_all(modules, settings, "asm", folder), settings, features, folder))
        for file in compile_all(modules, settings, "bin", folder):
            ours = file.read_bytes()
            same = os.path.commonprefix([ours, theirs.read(len(ours))])
            if same != ours:
                raise Failure(f"{file.stem}: llvm-mc's bytes and ours differ at {len(same):#x}")
        if theirs.read():
            raise Failure("llvm-mc's code is longer than ours")
