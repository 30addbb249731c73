"""A loopback HTTP server that stands in for every search vendor.

It shares no code with the product, so it is a second opinion on each vendor's format. It is
stricter than some vendors: an unknown parameter or a null is always refused.
"""

from .client import Call, Simulator

__all__ = ["Call", "Simulator"]
