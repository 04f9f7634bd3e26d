"""The optics of rings and open lines."""
