"""The shapes of a beam. They have their own module, so that the parser need not load NumPy."""

from typing import Literal

Shape = Literal["gaussian", "waterbag", "kv", "halo", "pencil", "cartesian", "polar"]
