"""Calls the C library: its declarations, and the lifetimes, arrays and tables that cross over."""
