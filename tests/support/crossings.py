"""A drawn video whose actions are known, for `direction_model`."""

from support.filmed import write
from support.scenes import film, walker

EMPTY_S = 4.0
WALK_S = 3.0
# When the figure walks, and which way.
RIGHT, LEFT, RIGHT_AGAIN = ((start, start + WALK_S) for start in (4.0, 11.0, 18.0))
SECONDS = RIGHT_AGAIN[1]


def film_crossings(path):
    """Someone walks to the right, to the left and to the right, with an empty room before each."""

    def leftwards(time):
        x, *rest = walker(time)
        return 320 - x, *rest

    walks = (film(figure, seconds=WALK_S, empty_s=EMPTY_S) for figure in (walker, leftwards, walker))
    return write(path, [frame for walk in walks for frame, _ in walk])
