"""Small video and image files, as cameras and editors write them."""

from fractions import Fraction

import av
import numpy as np

MILLISECOND = Fraction(1, 1000)


def numbered_frames(count):
    """64x48 BGR frames whose stripes spell their number in binary."""
    bits = np.unpackbits(np.arange(count, dtype=np.uint8)[:, None], axis=1)
    return [np.tile((30 + 190 * row).repeat(8)[:, None], (48, 1, 3)) for row in bits]


def frame_number(frame):
    return int(np.packbits(np.atleast_3d(frame)[24, 4::8, 0] > 128)[0])


def noisy_frames(count):
    """Frames that do not compress, so that damage to a file lands in a known part of the video."""
    return list(np.random.default_rng(0).integers(0, 256, (count, 48, 64, 3), np.uint8))


def write_video(
    path, frames, *, fps=25, times=None, codec="libx264", pixels="yuv420p", rotation=0, sound_s=0, **options
):
    with av.open(f"file:{path}", "w", container_options=options.pop("container", {})) as container:
        stream = container.add_stream(codec, fps, options)
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt = pixels
        if times is not None:
            stream.time_base = stream.codec_context.time_base = MILLISECOND
        if rotation:
            stream.set_display_rotation(rotation)
        sound = container.add_stream("aac", 8000, layout="mono") if sound_s else None
        for index, bgr in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(bgr, "bgr24")
            if times is not None:
                frame.pts, frame.time_base = round(times[index] * 1000), MILLISECOND
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound_s), np.float32), "fltp", "mono")
            silence.sample_rate = 8000
            container.mux(sound.encode(silence) + sound.encode())
    return path


def encode_image(bgr, kind="png"):
    codec, pixels = {"png": ("png", "rgb24"), "jpg": ("mjpeg", "yuvj420p"), "bmp": ("bmp", "bgr24")}[kind]
    encoder = av.CodecContext.create(codec, "w")
    encoder.height, encoder.width = bgr.shape[:2]
    encoder.pix_fmt, encoder.time_base = pixels, MILLISECOND
    return bytes((encoder.encode(av.VideoFrame.from_ndarray(bgr, "bgr24")) + encoder.encode())[0])
