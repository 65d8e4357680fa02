"""The programs that the benchmark runs. Lathe is $LATHE, or build/lathe; `peer` lies beside it."""
import os
import subprocess
from pathlib import Path

LATHE = Path(os.environ.get("LATHE", "build/lathe"))
PEER = LATHE.with_name("peer")
PEER_SECONDS = 30


def run(*command: object, check: bool = True, seconds: float | None = None,
        **environment: str) -> subprocess.CompletedProcess[str]:
    """Takes both of its outputs as text. A failure's exception says what it printed."""
    try:
        return subprocess.run(list(map(str, command)), env=os.environ | environment, check=check,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=seconds)
    except subprocess.CalledProcessError as error:
        error.add_note(error.stderr)
        raise
