"""`harec serve`: cameras in, and alerts with their evidence out. Needs `[serve]`."""
