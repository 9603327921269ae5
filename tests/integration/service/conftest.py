from contextlib import ExitStack

import pytest

from support.stories import demo, film, held, quick_fall


@pytest.fixture(scope="session")
def long_lie(tmp_path_factory):
    """Someone walks, waves, sits, stands, falls, and lies still for half a minute."""
    return str(film(tmp_path_factory.mktemp("videos") / "lie.mp4", held(demo(), 28), g="25"))


@pytest.fixture(scope="session")
def fall(tmp_path_factory):
    return str(film(tmp_path_factory.mktemp("videos") / "fall.mp4", held(quick_fall(), 3)))


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack
