"""Everything that decides which model a set of clips becomes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from harec_edge.errors import DataError, HarecValueError
from harec_edge.features.settings import FeatureSettings
from harec_edge.models.metadata import ModelInfo
from harec_edge.results import UNKNOWN
from harec_export.builtin.extension import builtin_info, fit_extension
from harec_export.builtin.notability import notability
from harec_export.classifiers import fit_classifier
from harec_export.counter_examples.supply import counter_examples
from harec_export.data.dataset import Clip, name_some, respelled, speller
from harec_export.extraction.corpus import Corpus
from harec_export.extraction.variations import AS_FILMED, DISTORTED, MIRRORED, SLOW, Variation
from harec_export.methods import CLASSIFIERS, FEATURES, METHODS
from harec_export.onnx_export.thresholds import with_thresholds

_FEW_CLIPS_A_LABEL = 6


@dataclass(frozen=True)
class Recipe:
    """The options of `harec train`. `features` and `classifier` replace those parts of `method`."""

    method: str = "default"
    features: str | FeatureSettings | None = None
    classifier: str | None = None
    extend: str | None = None
    mirror: bool = True
    augment: bool = True
    masks: bool = False
    cropped: bool = False
    seed: int = 0
    people_only: bool = True
    thresholds: Mapping[str, float] = field(default_factory=dict, hash=False)  # override the automatic ones

    def __post_init__(self) -> None:
        _check_choice("method", self.method, METHODS)
        _check_choice("classifier", self.classifier, CLASSIFIERS)
        _check_choice("extend", self.extend, ["builtin"])
        if not isinstance(self.features, FeatureSettings):
            _check_choice("features", self.features, FEATURES)
        if self.extend and (self.method != "default" or self.features or self.classifier):
            raise HarecValueError("extending the built-in model fixes the method, features and classifier")

    @property
    def name(self) -> str:
        """The method as the model records it."""
        if self.extend:
            return "builtin-extended"
        if self.features is None and self.classifier is None:
            return self.method
        features = self.features or METHODS[self.method].features
        return f"{features if isinstance(features, str) else 'custom'}+{self._classifier}"

    @property
    def settings(self) -> FeatureSettings:
        features = builtin_info().settings if self.extend else self.features or METHODS[self.method].features
        base = FEATURES[features] if isinstance(features, str) else features
        people_only = self.people_only and base.people_only
        return replace(base, masks=self.masks, cropped=self.cropped, people_only=people_only)

    @property
    def _classifier(self) -> str:
        return self.classifier or METHODS[self.method].classifier

    @property
    def uses_counter_examples(self) -> bool:
        """A paper's classifier on other features than the default is a reproduction, and goes without."""
        features = self.features or METHODS[self.method].features
        return not self.extend and (
            self._classifier == "kernel" or features in ("default", FEATURES["default"])
        )

    def variations(self, clips: Sequence[Clip]) -> list[Variation]:
        """The ways in which these training clips are shown. The papers' classifiers get only mirroring."""
        shown = [AS_FILMED, MIRRORED] if self.mirror else [AS_FILMED]
        if self.augment and self._classifier == "kernel":
            shown += [each for each in SLOW if self.mirror or not each.mirrored]
            if len(clips) <= _FEW_CLIPS_A_LABEL * len({clip.label for clip in clips}):
                shown += [each._replace(mirrored=each.mirrored and self.mirror) for each in DISTORTED]
        return shown

    def prepared(self, clips: Sequence[Clip]) -> list[Clip]:
        """The clips as this recipe labels them. Raises, before any long work, if they cannot make a model."""
        clips = respelled(clips, builtin_info().labels) if self.extend else list(clips)
        labels = {UNKNOWN, *(clip.label for clip in clips), *(builtin_info().labels if self.extend else ())}
        if labels == {UNKNOWN}:
            raise DataError(
                f"expected clips of at least one action, got only {UNKNOWN!r}: add them to the clips that "
                "the model was trained on or, for the built-in one, use --extend builtin"
            )
        info = ModelInfo(tuple(sorted(labels)), self.settings, self.name)  # checks the limits
        with_thresholds(info, self.thresholds)  # and these
        return clips

    def fit(self, corpus: Corpus, chosen: Sequence[int]) -> tuple[Any, ModelInfo]:
        """A classifier fitted on the chosen clips, and the metadata that goes with it."""
        # A fold of a set that is trained on undistorted stays so, however few clips it has.
        wanted = self.variations([corpus.clips[index] for index in chosen])
        features, labels, bags, groups = corpus.windows(
            chosen, [each for each in wanted if each in corpus.traces]
        )
        taught = set(labels.tolist())
        if not (taught if self.extend else taught - {UNKNOWN}):
            names = name_some(corpus.clips[index].name for index in chosen)
            raise DataError(f"nobody was seen acting in any training clip: {names}")
        if self.extend:
            estimator = fit_extension(features, labels, bags=bags, groups=groups, seed=self.seed)
            base = builtin_info()
            resting, thresholds = base.resting, base.thresholds
        else:
            estimator = fit_classifier(
                self._classifier,
                features,
                labels,
                bags=bags,
                groups=groups,
                seed=self.seed,
                embedding=self.settings.embedding,
                counter_examples=counter_examples(self.settings) if self.uses_counter_examples else None,
                notability=notability(features, bags) if self.settings.embedding else None,
            )
            resting, thresholds = (), getattr(estimator, "thresholds_", {})
        training = {"clips": len(chosen), "windows": len(labels), "mirror": self.mirror, "seed": self.seed}
        columns = tuple(str(label) for label in estimator.classes_)
        info = ModelInfo(columns, self.settings, self.name, resting, thresholds, training)
        own = {label: value for label, value in self.thresholds.items() if speller(columns)(label) in columns}
        return estimator, with_thresholds(info, own)  # a fold may lack a label


def _check_choice(option: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise HarecValueError(f"expected one of {', '.join(choices)} as {option}, got {value!r}")
