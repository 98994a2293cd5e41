"""The spelling of categories."""

from puretree.data.spelling import spelling_key

__all__ = ["spelling_key"]
