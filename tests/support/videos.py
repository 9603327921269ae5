"""Small video and image files, as cameras and editors write them."""

import itertools
import struct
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


def as_frame(pixels):
    """From BGR or grey."""
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "gray" if pixels.ndim == 2 else "bgr24")


def write_video(path, frames, *, fps=25, times=None, codec="libx264", pixels="yuv420p", sound_s=0, **options):
    """Other options are the encoder's, but for `container`, `tick` and the tags of the picture's shape."""
    tick, pixel_ratio = options.pop("tick", MILLISECOND), options.pop("pixel_ratio", None)
    rotation, mirror = options.pop("rotation", 0), options.pop("mirror", False)
    with av.open(f"file:{path}", "w", container_options=options.pop("container", {})) as container:
        stream = container.add_stream(codec, fps, options)
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt = pixels
        if times is not None:
            stream.time_base = stream.codec_context.time_base = tick
        if rotation or mirror:
            stream.set_display_rotation(rotation, hflip=mirror)
        if pixel_ratio:
            stream.codec_context.sample_aspect_ratio = Fraction(pixel_ratio)
        sound = container.add_stream("aac", 8000, layout="mono") if sound_s else None
        for index, bgr in enumerate(frames):
            frame = as_frame(bgr)
            if times is not None:
                frame.pts, frame.time_base = round(times[index] / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound_s), np.float32), "fltp", "mono")
            silence.sample_rate = 8000
            container.mux(sound.encode(silence) + sound.encode())
    return path


def encode_image(bgr, kind="png", **options):
    codec, pixels = {"png": ("png", "rgb24"), "jpg": ("mjpeg", "yuvj420p"), "bmp": ("bmp", "bgr24")}[kind]
    encoder = av.CodecContext.create(codec, "w")
    encoder.options = options
    encoder.height, encoder.width = bgr.shape[:2]
    encoder.pix_fmt, encoder.time_base = pixels, MILLISECOND
    return bytes((encoder.encode(as_frame(bgr)) + encoder.encode())[0])


def with_exif_orientation(jpeg, orientation):
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x0112, 3, 1, orientation, 0, 0)
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:]


def lose_datagrams(stream, share, seed):
    """An MPEG-TS stream without a share of its UDP datagrams. The first few all arrive."""
    datagrams = [stream[start : start + 1316] for start in range(0, len(stream), 1316)]
    kept = np.random.default_rng(seed).random(len(datagrams)) > share
    kept[:16] = True
    return b"".join(itertools.compress(datagrams, kept))
