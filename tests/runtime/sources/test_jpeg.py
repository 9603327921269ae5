import itertools

from hypothesis import given
from hypothesis import strategies as st

from harec_edge.sources.jpeg import split_jpegs
from support.videos import encode_image, noisy_frames

PLAIN, THUMBNAIL = (encode_image(frame[:16, :16].copy(), "jpg") for frame in noisy_frames(2))
WITH_THUMBNAIL = PLAIN[:2] + b"\xff\xe1" + (len(THUMBNAIL) + 2).to_bytes(2) + THUMBNAIL + PLAIN[2:]
CLUTTER = [b"", b"\r\n--frame\r\nContent-Length: 1\r\n\r\n", b"\xff\xff\0", PLAIN[:-20]]


@given(
    st.lists(st.tuples(st.sampled_from(CLUTTER), st.sampled_from([PLAIN, WITH_THUMBNAIL])), max_size=5),
    st.sampled_from([1, 2, 3, 100, 10_000]),
)
def test_the_whole_pictures_are_found_however_the_bytes_are_cut(parts, size):
    stream = b"".join(itertools.chain(*parts))
    chunks = (stream[start : start + size] for start in itertools.count(0, size))
    assert list(filter(None, split_jpegs(chunks.__next__))) == [jpeg for _, jpeg in parts]
