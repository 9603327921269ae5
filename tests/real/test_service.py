import pytest

from harec_edge import open_source
from support.serving import only, serve_files
from support.videos import write_video


@pytest.mark.parametrize(
    ("video", "alerts"),
    [("homes/le2i/coffee-02.mp4", 1), ("urfd/fall/fall-01.mp4", 1), ("homes/caucafall/SitDownS01.mp4", 0)],
)
def test_a_real_fall_and_lying_still_is_one_alert_and_sitting_down_is_none(
    real_data, tmp_path, video, alerts
):
    with open_source(real_data / video) as source:
        fps, frames = round(source.fps), [frame for frame, _ in source]
    path = write_video(tmp_path / "a.mp4", frames + frames[-1:] * 25 * fps, fps=fps, preset="veryfast")
    raised = only(serve_files(tmp_path, cameras={"lounge": {"source": str(path)}}), type="alert")
    assert [alert["rule"] for alert in raised] == ["down"] * alerts
    for alert in raised:
        assert next(open_source(alert["snapshot"]))[0].shape == frames[0].shape
        assert len(list(open_source(alert["clip"]))) > 20 * fps
