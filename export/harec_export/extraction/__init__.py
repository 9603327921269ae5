"""From clips to feature rows, through the stream that `predict` runs, with a cache."""
