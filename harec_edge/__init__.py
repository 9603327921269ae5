"""Human action recognition for a fixed camera."""
