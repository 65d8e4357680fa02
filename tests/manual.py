"""The commands that the manual shows: its indented blocks."""
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def commands_in(page, heading=""):
    """Return those of a page, or of one section of it."""
    text = re.sub(r"(?ms)^```.*?^```", "", (ROOT / page).read_text())
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    blocks = re.findall(r"\n\n((?: {4}.*\n)+)", text)
    return [command.strip() for block in blocks for command in re.split(r"(?<![\\|])\n", block)
            if command]


def run(command, folder, **environment):
    """Return what it printed."""
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", command], cwd=folder, text=True,
                          errors="replace", capture_output=True, env=os.environ | environment)
    assert done.returncode == 0, f"{command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
    return done.stdout
