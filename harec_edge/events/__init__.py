"""From probabilities to steady labels and events, for one camera or several."""
