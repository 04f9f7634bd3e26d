"""Selects devices, and shares their queues and memory with other packages."""
