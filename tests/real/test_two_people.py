import numpy as np

from harec_edge import Recognizer
from harec_edge.sources.video import read_video
from harec_export import read_dataset


def test_one_walks_while_another_waves(real_data):
    clips = read_dataset(real_data / "weizmann/clips.csv")
    walks, waves = ([clip for clip in clips if clip.label == label] for label in ("walk", "wave2"))
    right = 0
    for pair in zip(walks, waves, strict=True):
        recognizer, events = Recognizer(), []
        videos = (read_video(clip.path, end_s=clip.end_s) for clip in pair)
        for (left, time), (other, _) in zip(*videos, strict=False):
            events += recognizer.predict(np.hstack([left, other]), time).events
        starts = [event for event in (*events, *recognizer.finish()) if event.phase == "start"]
        labels = sorted(event.label for event in starts)
        right += labels == ["walk", "wave"] and starts[0].person_id != starts[1].person_id
    print(f"two ids with one right event each: {right} of {len(walks)}")
    assert right >= 7
