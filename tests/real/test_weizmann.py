"""Floors under the accuracy on real video of people the model has not seen."""

import pytest

pytest.importorskip("sklearn", reason="needs the [train] extra")

from harec_export import Workers, cross_validate


def test_the_default_method_recognises_unseen_actors(real_data):
    card = cross_validate(
        real_data / "weizmann" / "clips.csv", "subject", folds=3, workers=Workers(cache=None)
    )
    assert card.correct.total == 90
    assert card.correct.right >= 83
