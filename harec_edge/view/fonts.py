"""A font that can draw a given label, whatever its script."""

import logging
import shutil
import subprocess
from functools import lru_cache

from noto_cjk_sans_jp_regular import FONT_PATH
from PIL import ImageFont

_log = logging.getLogger(__name__)

# A noncharacter: every font draws it as its missing-glyph box.
_NO_SUCH_CHARACTER = "\uffff"


@lru_cache(maxsize=32)
def load_font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


def _lacking(path: str, text: str) -> set[str]:
    font = load_font(path, 16)

    def glyph(character: str) -> bytes:
        return bytes(font.getmask(character))

    return {c for c in text if not c.isascii() and not c.isspace() and glyph(c) == glyph(_NO_SUCH_CHARACTER)}


def _system_font(text: str) -> str | None:
    if not shutil.which("fc-match"):
        return None
    pattern = ":charset=" + " ".join(f"{ord(character):x}" for character in sorted(set(text)))
    match = subprocess.run(
        ["fc-match", "--format=%{file}", pattern], capture_output=True, text=True, check=False
    )
    return match.stdout or None


@lru_cache(maxsize=1024)
def choose_font(label: str) -> tuple[str, str]:
    """A font file for `label`, and the text to draw: code points stand in for glyphs that no font has."""
    # Noto Sans CJK has Western European, Greek, Cyrillic, Chinese, Japanese and Korean letters.
    bundled = str(FONT_PATH)
    lacking = _lacking(bundled, label)
    if not lacking:
        return bundled, label
    system = _system_font(label)
    if system and not _lacking(system, label):
        return system, label
    _log.warning("no font can draw the label %r: install one, such as Debian's fonts-noto-core", label)
    return bundled, "".join(f"[U+{ord(c):04X}]" if c in lacking else c for c in label)
