"""Search, and pages of an entity's facts: what it takes to look around a graph of any size."""

from kgbuilder.browse.browser import Browser

__all__ = ["Browser"]
