"""Saves what a mistake showed into a data set for `harec train`: a folder of clips for each label."""

from harec_edge.errors import HarecError, HarecValueError
from harec_edge.service.clips import encode_pictures
from harec_edge.service.storage import Storage, size_of
from harec_edge.sources import open_source

# Little but the action, after enough of a lead-in for the body network's memory to be as it was at the time.
BEFORE_S, AFTER_S = 2.5, 3.0


def can_name_a_folder(label: str) -> bool:
    return label.isprintable() and label == label.strip() and not label.startswith(".") and "/" not in label


def save_correction(storage: Storage, entry_id: str, clip: str, since: float, label: str) -> None:
    """`since` is the Unix time at which the event or condition began. A second verdict replaces the first."""
    rows = storage.history.read("SELECT time FROM clips WHERE name = ?", clip)
    if not (rows and storage.clip(clip).exists()):
        raise HarecValueError("its clip is not stored")
    if size_of(storage.corrections) > storage.budget / 2:
        raise HarecError(f"corrections fill half of storage.max_mb: move them out of {storage.corrections}")
    moment, path = max(since - rows[0]["time"], 0), storage.corrections / label / f"{entry_id}.mp4"
    with open_source(storage.clip(clip)) as source:
        stretch = (each for each in source.pictures() if -BEFORE_S <= each.timestamp - moment <= AFTER_S)
        if not storage.attempt(lambda: encode_pictures(path, stretch, source.fps)):
            raise HarecError("the disk is full, or cannot be written")
    if not path.exists():
        raise HarecValueError("its clip does not show that moment")
    for other in storage.corrections.glob(f"*/{entry_id}.mp4"):
        if other != path:
            storage.remove(other)
    with storage.history.transaction():
        storage.history.write("UPDATE entries SET corrected = ? WHERE id = ?", label, entry_id)
