"""Generates the bindings' raw declarations from include/sixlane.h."""
