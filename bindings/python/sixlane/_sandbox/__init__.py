"""Confines the process of MAD-X, and redirects what it writes to a scratch folder."""
