"""Counts the aarch64 instructions of each `predict` call on the demo clip, under qemu's Cortex-A53.

Usage: python benchmarks/arm_instructions.py     (after scripts/build-arm-wheel and scripts/test-arm-wheel)

The counts cover Python, the core and onnxruntime. They are not times: qemu models no cache or pipeline.
"""

import itertools
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from harec_edge import open_source
from harec_edge.cli.demo import DEMO_CLIP

HERE = Path(__file__).parent
ARM_PYTHON = HERE.parent / "build" / "arm" / "root" / "usr" / "bin" / "python"
CASES = {
    "640x480 BGR": (640, 480, "bgr24"),
    "640x480 grey": (640, 480, "gray"),
    "1920x1080 grey": (1920, 1080, "gray"),
}
FRAMES = 250
WARM_UP_FRAMES = 10

# The plugin prints its count at each getppid.
GUEST = """
import os, sys
import numpy as np
from harec_edge import Recognizer

recognizer = Recognizer()
for index, frame in enumerate(np.asarray(np.load(sys.argv[1], mmap_mode="r"))):
    os.getppid()
    result = recognizer.predict(frame, index / 25)
    os.getppid()
    print(len(result.people), flush=True)
"""


def main() -> None:
    print("| Frames | Nobody in view | One person, mean | One person, 99th percentile |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        plugin, frames = Path(folder, "count.so"), Path(folder, "frames.npy")
        subprocess.run(
            ["gcc", "-O2", "-shared", "-fPIC", "-o", plugin, HERE / "arm_instructions.c"], check=True
        )
        for name, (width, height, layout) in CASES.items():
            pictures = itertools.islice(open_source(DEMO_CLIP).pictures(), FRAMES)
            np.save(
                frames,
                [each.frame.to_ndarray(width=width, height=height, format=layout) for each in pictures],
            )
            printed = subprocess.check_output(
                [ARM_PYTHON, "-c", GUEST, frames], cwd=folder, env=os.environ | {"QEMU_PLUGIN": str(plugin)}
            )
            before, after, people = np.array(printed.split(), np.int64).reshape(FRAMES, 3)[WARM_UP_FRAMES:].T
            empty, busy = (after - before)[people == 0], (after - before)[people == 1]
            figures = empty.mean(), busy.mean(), np.percentile(busy, 99)
            print(f"| {name} | " + " | ".join(f"{round(figure, -3):,.0f}" for figure in figures) + " |")


if __name__ == "__main__":
    main()
