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
    # The basic layout, because the full one adds a dotted circle to a lone accent.
    font = ImageFont.truetype(path, 16, layout_engine=ImageFont.Layout.BASIC)
    missing_glyph = bytes(font.getmask(_NO_SUCH_CHARACTER))
    return {c for c in text if not c.isascii() and bytes(font.getmask(c)) == missing_glyph}


def _system_font(text: str) -> str | None:
    if not shutil.which("fc-list"):
        return None
    # Colour emoji fonts come in one size only.
    pattern = ":outline=true:color=false:charset=" + " ".join(f"{ord(c):x}" for c in sorted(set(text)))
    listing = subprocess.run(["fc-list", "--format=%{file}\\n", pattern], capture_output=True, text=True)
    # A family's plain face has its shortest name.
    return min(sorted(listing.stdout.splitlines()), key=len, default=None)


@lru_cache(maxsize=1024)
def choose_font(label: str) -> tuple[str, str]:
    """A font file for `label`, and the text to draw: code points stand in for glyphs that no font has."""
    # Noto Sans CJK has Western European, Greek, Cyrillic, Chinese, Japanese and Korean letters.
    bundled = str(FONT_PATH)
    lacking = set() if label.isascii() else _lacking(bundled, label)
    if not lacking:
        return bundled, label
    if system := _system_font(label):
        return system, label
    _log.warning("no font can draw the label %r: install one, such as Debian's fonts-noto-core", label)
    return bundled, "".join(f"[U+{ord(c):04X}]" if c in lacking else c for c in label)
