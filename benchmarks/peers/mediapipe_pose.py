"""Times MediaPipe Pose on the BGR frames in a .npy file. Runs in an environment of its own."""

import json
import sys
import time

import mediapipe
import numpy as np

WARM_UP = 10


def main() -> None:
    frames = np.ascontiguousarray(np.load(sys.argv[1])[..., ::-1])  # it takes RGB; converting is not timed
    with mediapipe.solutions.pose.Pose(model_complexity=1) as pose:
        for frame in frames[:WARM_UP]:
            pose.process(frame)
        began = time.process_time()
        found = [pose.process(frame).pose_landmarks is not None for frame in frames[WARM_UP:]]
        cpu_s = time.process_time() - began
    print(json.dumps({"mean_us": cpu_s / len(found) * 1e6, "found": float(np.mean(found))}))


if __name__ == "__main__":
    main()
