"""Reads and writes files safely: errors that name the file, atomic replacement and locks."""
