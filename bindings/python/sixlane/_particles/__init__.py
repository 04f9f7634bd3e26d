"""Particle sets, the reference particle, and the file formats of particles."""
