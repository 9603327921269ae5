"""Data sets as people make them, and splits that keep people apart."""

import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from harec_edge.errors import DataError
from harec_export import Clip, make_splits, read_dataset


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def read_csv(folder, content):
    touch(folder, "a b/é.mp4", "b.AVI")
    (folder / "clips.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_dataset(folder / "clips.csv")


def test_a_folder_gives_its_videos_and_none_of_the_litter(tmp_path, caplog):
    touch(tmp_path, "走る/take 1.MP4", "wave/day 2/b.mov", "wave/._a.mp4", "wave/Thumbs.db", ".DS_Store")
    touch(tmp_path, "__MACOSX/wave/b.mov", "wave/.trash/c.mp4", "README.txt")
    found = [(clip.label, clip.path.name) for clip in read_dataset(tmp_path)]
    assert found == [("wave", "b.mov"), ("走る", "take 1.MP4")]
    assert not caplog.records


def test_what_a_folder_leaves_out_is_named(tmp_path, caplog):
    touch(tmp_path, "wave/a.mp4", "loose.mp4", "jump/photo.jpg", "clips.csv")
    assert len(read_dataset(tmp_path)) == 1
    assert all(name in caplog.text for name in ("loose.mp4", "jump", "clips.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "path,label,subject,end_s\na b/é.mp4,wave,p1,1.5\nb.AVI,wave,p1,\n",
        "\ufeffpath;label;subject;end_s\r\na b/é.mp4;wave;p1;1,5\r\nb.AVI;wave;p1;\r\n",
        "My clips,,,\n,,,\npath,label,subject,end_s\n\na b/é.mp4,wave,p1,1.5\n,,,\nb.AVI,wave,p1\n",
        " Path , LABEL ,Subject,End S\n a b/é.mp4 , Wave , P1 , 1.5 \nb.AVI,wave,p1,\n",
        "sep=\t\nlabel\tpath\tsubject\tend_s\nwave\ta b\\é.mp4\tp1\t0:00:01.5\nwave\tb.AVI\tp1\t\n",
        unicodedata.normalize("NFD", 'path,label,subject,end_s\n"a b/é.mp4",wave,p1,"1,5"\nb.AVI,wave,p1,'),
    ],
)
def test_a_csv_file_reads_alike_however_it_was_saved(tmp_path, text):
    assert read_csv(tmp_path, text) == [
        Clip(tmp_path / "a b/é.mp4", "wave", end_s=1.5, columns={"subject": "p1"}),
        Clip(tmp_path / "b.AVI", "wave", columns={"subject": "p1"}),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,action\nb.AVI,wave", "columns path and label"),
        ("path,label\n", "holds no clips"),
        ("path,label\nb.AVI,wave\nc.mp4,wave", "row 3: there is no video file"),
        ("path,label\nb.AVI,", "row 2: expected a label"),
        ("path,label,end_s\nb.AVI,wave,1,5", "row 2: expected 3 cells, got 4"),
        ("path;label;end_s\nb.AVI;wave;1,500", "row 2: end_s: '1,500' is ambiguous"),
        ("path,label,end_s\nb.AVI,wave,soon", "row 2: end_s: expected seconds"),
        ("path,label,start_s,end_s\nb.AVI,wave,2,1", "row 2: expected end_s after start_s"),
        ("path,label\nb.AVI,wave\nb.AVI,jump", "'jump' here, 'wave' in row 2"),
        ("path,label,Label\nb.AVI,wave,jump", "'label' appears twice"),
        ("path,label\na b/é.mp4,wave".encode("cp1252"), "row 2: expected a CSV file in UTF-8"),
    ],
)
def test_a_csv_file_that_cannot_be_understood_names_the_row_and_cause(tmp_path, content, cause):
    with pytest.raises(DataError, match=re.escape(cause)):
        read_csv(tmp_path, content)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(*[st.sampled_from("abcd")] * 3), min_size=8, max_size=30),
    st.sampled_from([None, 2, 3]),
)
def test_each_clip_is_tested_once_by_a_model_that_saw_neither_its_person_nor_its_camera(rows, folds):
    clips = [
        Clip(Path(f"{index}.mp4"), label, columns={"subject": subject, "camera": camera})
        for index, (label, subject, camera) in enumerate(rows)
    ]
    try:
        splits = make_splits(clips, ["subject", "camera"], folds)
    except DataError:
        assume(False)
    assert sorted(index for split in splits for index in split.test) == list(range(len(clips)))
    for split in splits:
        for column in ("subject", "camera"):
            tested = {clips[index].columns[column] for index in split.test}
            assert tested.isdisjoint(clips[index].columns[column] for index in split.train)


def test_frames_that_two_rows_share_never_straddle_a_split():
    stretches = {"p1": (0, 2), "p2": (1, 3), "p3": (3, 4)}
    clips = [
        Clip(Path("one.mp4"), "wave", *span, columns={"subject": name}) for name, span in stretches.items()
    ]
    assert [split.train for split in make_splits(clips, ["subject"])] == [[2], [2], [0, 1]]


def test_holding_out_clips_keeps_an_event_and_a_video_whole():
    clips = [
        Clip(Path("left.mp4"), "wave", columns={"event": "1"}),
        Clip(Path("right.mp4"), "wave", columns={"event": "1"}),
        Clip(Path("long.mp4"), "wave", None, 2),
        Clip(Path("long.mp4"), "jump", 2, 4),
    ]
    assert sorted(split.test for split in make_splits(clips, ["clip"])) == [[0, 1], [2, 3]]


def test_a_column_to_hold_out_must_be_there_and_full():
    clips = [Clip(Path("a.mp4"), "wave", columns={"subject": "p1"}), Clip(Path("b.mp4"), "wave")]
    with pytest.raises(DataError, match="no column 'camera': expected one of subject, clip"):
        make_splits(clips, ["camera"])
    with pytest.raises(DataError, match=r"b\.mp4 has no subject"):
        make_splits(clips, ["subject"])
