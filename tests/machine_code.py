"""LLVM's tools as witnesses that Lathe's bytes are the instructions that it means."""
import re
import tempfile
from pathlib import Path

from dispatch import LATHE, Failure, call


def check_encoding(module, settings):
    """The object must decode, and the assembly must assemble to the raw code."""
    with tempfile.TemporaryDirectory() as temporary:
        files = {kind: Path(temporary, kind) for kind in ("elf", "bin", "asm", "object", "text")}
        for kind, flags in (("elf", ["--validate"]), ("bin", []), ("asm", [])):
            call(LATHE, "compile", *settings.flags, *flags, "--emit", kind, "-o", files[kind],
                 module)
        features = f"--mattr=+wavefrontsize{settings.wave}"

        listing = call("llvm-objdump-22", "--disassemble", features, files["elf"])
        unknown = re.search(r".*(<unknown>|\.long|\.byte|[iI]nvalid|Warning).*", listing)
        if unknown or "s_endpgm" not in listing:
            raise Failure(f"llvm-objdump cannot decode {unknown[0] if unknown else 'to the end'}")

        call("llvm-mc-22", "--triple=amdgcn-amd-amdhsa", f"--mcpu={settings.target}", features,
             "--filetype=obj", "-o", files["object"], files["asm"])
        call("llvm-objcopy-22", f"--dump-section=.text={files['text']}", files["object"])
        ours, theirs = files["bin"].read_bytes(), files["text"].read_bytes()
        if ours != theirs:
            at = next((k for k, (a, b) in enumerate(zip(ours, theirs)) if a != b),
                      min(len(ours), len(theirs)))
            raise Failure(f"llvm-mc's {len(theirs)} bytes and our {len(ours)} differ at {at:#x}")
