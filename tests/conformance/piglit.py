"""piglit's scripts, with their shaders translated once for all the machines that run them."""
import functools
import re
import tempfile
from pathlib import Path

from draw.scene import STAGES, binary_section
from tools import translate

SUFFIXES = {stage: suffix for suffix, stage in STAGES.items()}
SHADER = re.compile(rf"^\[({'|'.join(SUFFIXES)}) shader\]\n(.*?)^(?=\[\w)", re.M | re.S)
VERSION = re.compile(r"^vulkan 1\.(\d)", re.M)


@functools.cache
def scratch():
    return tempfile.TemporaryDirectory()


@functools.cache
def translated(script):
    """A copy with the same stage, name and line numbers."""
    text = script.read_text()
    version = VERSION.search(text)

    def as_binary(section):
        suffix, source = SUFFIXES[section[1]], section[2]
        module = translate(source, suffix, int(version[1]) if version else 0)
        return binary_section(suffix, module) + "\n" * source.count("\n")

    copy = Path(scratch().name, script.parent.name, script.name)
    copy.parent.mkdir(exist_ok=True)
    copy.write_text(SHADER.sub(as_binary, text))
    return copy
