"""The sections of bench/speed.py, and what they share."""
