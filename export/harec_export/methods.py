"""A method is a named pair of features and a classifier. Any features work with any classifier."""

from dataclasses import replace
from typing import Literal, NamedTuple

from harec_edge.features.settings import DEFAULT_SETTINGS, Block, FeatureSettings
from harec_edge.models.body import BodyNetwork
from harec_edge.models.loading import builtin_body
from harec_export.classifiers import CLASSIFIERS

__all__ = ["CLASSIFIERS", "FEATURES", "METHODS", "Method", "default_features"]


class Method(NamedTuple):
    features: str  # a key of FEATURES
    classifier: str  # one of CLASSIFIERS


def _paper_features(background: Literal["adaptive", "gaussian"], *descriptors: str) -> FeatureSettings:
    """The papers describe every frame. A single one is often ambiguous, so a second of them is summarised."""
    blocks = tuple(Block(name, statistic) for name in descriptors for statistic in ("mean", "deviation"))
    return FeatureSettings(blocks, look_interval_s=0.03, background=background)


def default_features(body: BodyNetwork) -> FeatureSettings:
    """The motion blocks that `describe` gives, followed by this network's embedding."""
    return replace(DEFAULT_SETTINGS, embedding=body.state_size)


FEATURES = {
    "default": default_features(builtin_body()),
    "radial": _paper_features("adaptive", "radial"),
    "hybrid": _paper_features("gaussian", "contour", "sector-flow"),
    "contour": _paper_features("gaussian", "contour"),
    "sector-flow": _paper_features("gaussian", "sector-flow"),
}

METHODS = {
    "default": Method("default", "kernel"),
    "radial-svm": Method("radial", "svm"),
    "hybrid-mil": Method("hybrid", "mil"),
}
