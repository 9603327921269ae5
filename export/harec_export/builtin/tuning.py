"""What is chosen after training, on real video. A change here repackages a finished build in a minute."""

# How much the classifier's opinions count: from the flow features, from the body network, and from both.
OPINION_SHARES = (0.4, 0.5, 0.1)
# Added to logits. The shares of the rendered world are not those of a home, nor do all mistakes cost alike.
LABEL_LEANINGS = {"wave": 1.3, "lying": 1.0, "sit-down": 0.7, "unknown": 0.5}
POSTURE_LEANINGS = {"standing": -1.0}
THRESHOLDS = {"fall": 0.6, "wave": 0.85, "bend": 0.75}  # sitting down and falling begin like a bend
