"""Elements and lines."""
