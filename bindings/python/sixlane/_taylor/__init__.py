"""Taylor maps."""
