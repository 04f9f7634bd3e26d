"""Matching, and response matrices."""
