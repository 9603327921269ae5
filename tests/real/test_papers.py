import pytest

from harec_export import Recipe, Workers, cross_validate


@pytest.mark.parametrize(("method", "least"), [("radial-svm", 0.85), ("hybrid-mil", 0.92)])
def test_unseen_weizmann_actors_with_masks(real_data, method, least):
    # Three folds, for speed: each trains on six actors, so it scores below benchmarks/papers.py.
    recipe = Recipe(method, masks=True)
    card = cross_validate(
        real_data / "weizmann/clips.csv", "subject", recipe, folds=3, workers=Workers(jobs=1)
    )
    assert card.accuracy >= least
