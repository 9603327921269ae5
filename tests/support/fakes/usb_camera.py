"""Builds v4l2_camera.c, and writes the films that it plays."""

import struct

from support.processes import FAKES, program, run

DEVICE = "/dev/video-fake"


def build_driver(folder):
    """The library to name in LD_PRELOAD."""
    run(program("gcc"), "-shared", "-fPIC", "-o", folder / "camera.so", FAKES / "v4l2_camera.c")
    return folder / "camera.so"


def write_film(path, frames):
    """Each frame's bytes, after their length."""
    path.write_bytes(b"".join(struct.pack("=I", len(frame)) + frame for frame in frames))
    return path
