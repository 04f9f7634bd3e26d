"""Errors, checks of arguments and formatting, which need no C library."""
