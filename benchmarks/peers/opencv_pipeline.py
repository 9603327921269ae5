"""This pipeline as a careful OpenCV user would write it, for one person. It is timed, not scored."""

from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from harec_edge import Model
from harec_edge.features.inputs import Frame

WORKING_SIZE = (160, 120)
PATCH_SIDE = 48
CELLS = 6
DIRECTIONS = 8
RADIAL_BINS = 12
FRAMES_AN_ANSWER = 6
WINDOW_FRAMES = 30


class OpenCVPipeline:
    """MOG2, the largest blob, radial bins with Hu moments, DIS flow on a grid, a window, the model."""

    def __init__(self) -> None:
        cv2.setNumThreads(1)
        self._background = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._element = np.ones((3, 3), np.uint8)
        self._model = Model()
        self._window: deque[NDArray[np.float64]] = deque(maxlen=WINDOW_FRAMES)
        self._previous: Frame | None = None
        self._frames = 0
        cell = np.arange(PATCH_SIDE) * CELLS // PATCH_SIDE
        self._first_bins = (cell[:, None] * CELLS + cell) * DIRECTIONS

    def predict(self, frame: Frame, timestamp: float) -> None:
        grey = cv2.cvtColor(cv2.resize(frame, WORKING_SIZE), cv2.COLOR_BGR2GRAY)
        mask = cv2.morphologyEx(self._background.apply(grey), cv2.MORPH_OPEN, self._element)
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, self._element)
        outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        previous, self._previous = self._previous, grey
        if not outlines or previous is None:
            return
        x, y, width, height = cv2.boundingRect(max(outlines, key=cv2.contourArea))
        box = np.s_[y : y + height, x : x + width]
        self._window.append(np.concatenate([self._radial(mask[box]), self._grid(previous[box], grey[box])]))
        self._frames += 1
        if self._frames % FRAMES_AN_ANSWER == 0:
            looks = np.array(self._window, np.float32)
            row = np.concatenate([looks.mean(axis=0), looks.std(axis=0)])
            self._model.probabilities(np.resize(row, (1, self._model.info.settings.size)))

    def _radial(self, silhouette: Frame) -> NDArray[np.float64]:
        whole = cv2.moments(silhouette, binaryImage=True)
        rows, columns = np.ogrid[: silhouette.shape[0], : silhouette.shape[1]]
        angles = np.arctan2(whole["m01"] / whole["m00"] - rows, columns - whole["m10"] / whole["m00"])
        bins = np.where(silhouette, (angles * RADIAL_BINS / (2 * np.pi)) % RADIAL_BINS, 255).astype(np.uint8)
        parts = [
            cv2.moments((bins == index).view(np.uint8), binaryImage=True) for index in range(RADIAL_BINS)
        ]
        return np.concatenate(
            [[part["m00"] for part in parts], *(cv2.HuMoments(part)[:, 0] for part in parts)]
        )

    def _grid(self, before: Frame, after: Frame) -> NDArray[np.float64]:
        size = (PATCH_SIDE, PATCH_SIDE)
        flow = self._flow.calc(cv2.resize(before, size), cv2.resize(after, size), None)
        speed, angle = cv2.cartToPolar(flow[..., 0], flow[..., 1])
        bins = self._first_bins + (angle * (DIRECTIONS / (2 * np.pi))).astype(int) % DIRECTIONS
        return np.bincount(bins.ravel(), speed.ravel(), CELLS * CELLS * DIRECTIONS)
