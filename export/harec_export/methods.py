"""A method is a named pair of features and a classifier. Any features work with any classifier."""

from typing import NamedTuple

from harec_edge.settings import DEFAULT_SETTINGS, Block, FeatureSettings
from harec_export.classifiers import CLASSIFIERS

__all__ = ["CLASSIFIERS", "FEATURES", "METHODS", "Method"]


class Method(NamedTuple):
    features: str  # a key of FEATURES
    classifier: str  # one of CLASSIFIERS


def _over_a_second(*descriptors: str) -> tuple[Block, ...]:
    return tuple(Block(name, statistic) for name in descriptors for statistic in ("mean", "deviation"))


FEATURES = {
    "default": DEFAULT_SETTINGS,
    "radial": FeatureSettings(_over_a_second("radial")),
    "hybrid": FeatureSettings(_over_a_second("contour", "sector-flow"), background="gaussian"),
    "contour": FeatureSettings(_over_a_second("contour"), background="gaussian"),
    "sector-flow": FeatureSettings(_over_a_second("sector-flow"), background="gaussian"),
}

METHODS = {
    "default": Method("default", "kernel"),
    "radial-svm": Method("radial", "svm"),
    "hybrid-mil": Method("hybrid", "mil"),
}
