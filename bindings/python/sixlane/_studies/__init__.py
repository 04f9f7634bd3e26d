"""Whole studies, such as of the dynamic aperture, and their results."""
