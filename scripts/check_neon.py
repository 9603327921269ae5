"""Fails unless every HAREC_KERNEL function does arithmetic with NEON in an aarch64 build of the core.

Usage: check_neon.py LIBRARY.a
"""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

CPP = Path(__file__).parents[1] / "cpp" / "src"
KERNEL = re.compile(r"^[^/#\n]*\bHAREC_KERNEL\b[^(]*?(\w+)\s*\(", re.MULTILINE)
FUNCTION = re.compile(r"^[0-9a-f]+ <(.+)>:$")
# Whole-register operands such as v3.16b. Moves do not count: scalar code uses them too.
VECTOR_WORK = re.compile(r"^\s*[0-9a-f]+:\s+(?!mov|mvni|fmov|dup|ins)\w+\s.*\bv\d+\.\d+[bhsd]\b")


def vector_instruction_counts(library: str) -> Counter[str]:
    """The number of NEON instructions in each function, by demangled name."""
    command = ["aarch64-linux-gnu-objdump", "--disassemble", "--demangle", "--no-show-raw-insn", library]
    counts: Counter[str] = Counter()
    function = ""
    for line in subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines():
        if match := FUNCTION.match(line):
            function = match[1].replace("(anonymous namespace)::", "")
            counts[function] += 0
        elif VECTOR_WORK.match(line):
            counts[function] += 1
    return counts


def main(library: str) -> None:
    counts = vector_instruction_counts(library)
    kernels = sorted(
        {(path.name, name) for path in CPP.rglob("*.[ch]pp") for name in KERNEL.findall(path.read_text())}
    )
    scalar = []
    for file, name in kernels:
        # A template has one copy for each instantiation, and the poorest counts.
        pattern = re.compile(rf"^[^(]*::{name}(<.*>)?\(")
        copies = [count for function, count in counts.items() if pattern.search(function)]
        print(f"{min(copies, default=0):5} NEON instructions  {file}: {name}")
        if not copies or not all(copies):
            scalar.append(name)
    if scalar or not kernels:
        sys.exit(f"no NEON in: {', '.join(scalar) or 'any kernel'}")
    print(f"All {len(kernels)} kernels use NEON.")


if __name__ == "__main__":
    main(*sys.argv[1:])
