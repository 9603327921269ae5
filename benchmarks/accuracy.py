"""Prints every accuracy figure in the docs, by running each benchmark of accuracy in turn."""

import argparse
import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    "papers.py",
    "default_method.py",
    "scenes.py",
    "builtin.py",
    "builtin_extension.py",
    "few_clips.py",
    "taught_events.py",
    "filler.py",
    "corrections.py",
    "people.py",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of video sets that docs/accuracy.md describes")
    data = parser.parse_args().data
    if not data.is_dir():
        parser.error(f"expected a folder of video sets, got {data}")
    failed = []
    for name in BENCHMARKS:
        print(f"\n# {name}", flush=True)
        if subprocess.run([sys.executable, Path(__file__).with_name(name), data], check=False).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
