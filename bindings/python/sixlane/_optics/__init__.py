"""The linear optics of a ring."""
