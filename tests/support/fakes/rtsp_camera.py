"""Publishes H.264 to an RTSP server until it is killed. Each frame's stripes spell when it was made.

Usage: rtsp_camera.py URL [tcp|udp]
"""

import itertools
import sys
import time
from contextlib import suppress

import av
import numpy as np

FPS = 25
STRIPE = 8


def made_at(grey):
    """The monotonic time in a frame's stripes."""
    return int.from_bytes(np.packbits(grey[8, STRIPE // 2 :: STRIPE] > 128).tobytes()) / 1000


def publish(url, transport="tcp"):
    with av.open(url, "w", "rtsp", {"rtsp_transport": transport}) as server:
        options = {"preset": "ultrafast", "tune": "zerolatency", "g": str(FPS)}
        stream = server.add_stream("libx264", FPS, options, width=48 * STRIPE, height=64)
        start = time.monotonic()
        for index in itertools.count():
            time.sleep(max(start + index / FPS - time.monotonic(), 0))
            bits = np.unpackbits(np.frombuffer(round(time.monotonic() * 1000).to_bytes(6), np.uint8))
            frame = av.VideoFrame.from_ndarray(np.tile(255 * bits.repeat(STRIPE), (64, 1)), "gray")
            frame.pts = index
            server.mux(stream.encode(frame))


if __name__ == "__main__":
    while True:
        with suppress(av.FFmpegError):
            publish(*sys.argv[1:])
        time.sleep(0.1)
