"""Joins clips into longer videos, with their masks."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harec_edge.sources.video import read_video
from harec_edge.sources.writer import VideoWriter
from harec_export import Clip

FPS = 25
ACTION_S = 2.0


class Piece(NamedTuple):
    clip: Clip
    mirrored: bool = False


def join(pieces: Sequence[Piece], path: Path) -> list[Clip]:
    """Writes one video and one of masks. Returns each piece as a stretch of them."""
    mask_path = path.with_stem(f"{path.stem}-mask")
    stretches = []
    with ExitStack() as stack:
        video, masks = (stack.enter_context(VideoWriter(each, FPS, crf=10)) for each in (path, mask_path))
        for clip, mirrored in pieces:
            assert clip.mask is not None
            start_s = video.frame_count / FPS
            for pair in zip(read_video(clip.path, end_s=clip.end_s), read_video(clip.mask), strict=False):
                for writer, (picture, _) in zip((video, masks), pair, strict=True):
                    writer.write(np.ascontiguousarray(picture[:, ::-1] if mirrored else picture))
            stretches.append(
                Clip(path, clip.label, start_s, video.frame_count / FPS, mask_path, clip.columns)
            )
    return stretches


def whole(stretches: Sequence[Clip]) -> Clip:
    """The joined video under its last stretch's label."""
    return replace(stretches[-1], start_s=None, end_s=None)


def one_video_an_actor(clips: Sequence[Clip], folder: Path) -> list[list[Clip]]:
    """Each actor's actions in a random order."""
    rng = np.random.default_rng(0)
    videos = []
    for actor in sorted({clip.columns["subject"] for clip in clips}):
        own = [clip for clip in clips if clip.columns["subject"] == actor]
        videos.append(
            join([Piece(own[index]) for index in rng.permutation(len(own))], folder / f"{actor}.mp4")
        )
    return videos


def after_a_walk(clip: Clip, clips: Sequence[Clip], folder: Path) -> Clip:
    """The clip's actor walks across and back, then shows the clip's first seconds."""
    actor = clip.columns["subject"]
    walk = next(each for each in clips if each.label == "walk" and each.columns["subject"] == actor)
    action = replace(clip, end_s=min(clip.end_s or ACTION_S, ACTION_S))
    pieces = [Piece(walk), Piece(walk, mirrored=True), Piece(action)]
    return whole(join(pieces, folder / f"{actor}-{clip.label}.mp4"))
