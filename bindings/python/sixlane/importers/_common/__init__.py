"""What the importers of all codes share."""
