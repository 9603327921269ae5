"""A seeded renderer of labelled clips: articulated figures in random rooms, seen by random cameras."""

from harec_export.render.filming import render_action, render_motions, render_shadow
from harec_export.render.footage import Actor, Footage
from harec_export.render.mocap import MocapLibrary
from harec_export.render.skeleton import Motion, Span
from harec_export.render.stories import ACTIONS, bystander, gesture_motion, scripted_motion

__all__ = [
    "ACTIONS",
    "Actor",
    "Footage",
    "MocapLibrary",
    "Motion",
    "Span",
    "bystander",
    "gesture_motion",
    "render_action",
    "render_motions",
    "render_shadow",
    "scripted_motion",
]
