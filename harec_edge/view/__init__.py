"""Pictures of what the recognizer sees: overlays, a debug view and the web page. Needs `[view]`."""
