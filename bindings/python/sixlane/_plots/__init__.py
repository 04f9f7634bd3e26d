"""Draws tables and plain values. Each module that draws imports Matplotlib as it loads."""
