"""Sources, which generate beams."""
