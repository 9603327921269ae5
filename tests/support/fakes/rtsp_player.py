"""A camera that outlives its RTSP server. It shows a video's first frame until CUE exists, plays the video
in real time, and then holds its last frame.

Usage: rtsp_player.py URL VIDEO CUE
"""

import itertools
import sys
import time
from contextlib import suppress
from pathlib import Path

import av

url, video, cue = sys.argv[1], sys.argv[2], Path(sys.argv[3])
with av.open(video) as container:
    fps = round(container.streams.video[0].average_rate)
    pictures = [frame.to_ndarray() for frame in container.decode(video=0)]
played = 0

while True:
    with suppress(av.FFmpegError), av.open(url, "w", "rtsp", {"rtsp_transport": "tcp"}) as server:
        options = {"preset": "ultrafast", "tune": "zerolatency", "g": str(fps)}
        height, width = pictures[0].shape
        stream = server.add_stream("libx264", fps, options, width=width, height=height * 2 // 3)
        start = time.monotonic()
        for index in itertools.count():
            time.sleep(max(start + index / fps - time.monotonic(), 0))
            played = min(played + cue.exists(), len(pictures) - 1)
            frame = av.VideoFrame.from_ndarray(pictures[played], "yuv420p")
            frame.pts = index
            server.mux(stream.encode(frame))
    time.sleep(0.1)
