"""Runs the cases of a text file through `lathe opt`, and holds each to its FileCheck lines.

    ; PASSES: unroll,combine      for the cases that follow
    ; TARGET: hsw                 the same; gfx1100 at first
    ; CASE: name                  starts a case
    ; UNCHANGED                   the case must come out as it went in
"""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def run(*command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
    if done.returncode:
        raise AssertionError(done.stderr + done.stdout)
    return done.stdout


def optimise(path, target, passes):
    found = run(os.environ["LATHE"], "opt", "-t", target, "--validate", "--passes", passes,
                "-o", "-", path)
    return re.sub(r" (divergent|escapes)", "", found)


def without_alignment(text):
    return re.sub(r" align \d+", "", text)


def check(filecheck, path, target, passes):
    found = optimise(path, target, passes)
    if "; UNCHANGED" not in path.read_text():
        run(filecheck, path, text=found)
    elif without_alignment(found) != without_alignment(optimise(path, target, "")):
        raise AssertionError(f"it changed:\n{found}")


def main(filecheck, name):
    _, *parts = re.split(r"^; (PASSES|TARGET|CASE): (.*)$", Path(name).read_text(), flags=re.M)
    results, settings = [], {"TARGET": "gfx1100"}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.ir")
        for kind, title, text in zip(parts[::3], parts[1::3], parts[2::3]):
            if kind != "CASE":
                settings[kind] = title
                continue
            path.write_text(text)
            try:
                check(filecheck, path, settings["TARGET"], settings["PASSES"])
                results.append(True)
            except AssertionError as failure:
                print(f"FAILED {title}\n{failure}")
                results.append(False)
    print(f"{sum(results)} passed, {results.count(False)} failed")
    return bool(results) and all(results)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
