"""Pictures of what the recognizer sees: overlays, a debug view and a browser preview. Needs `[view]`."""
