"""`to_c`: a C99 header that needs no C library, allocates nothing and does not recurse."""

from puretree.formats.code.c.header import to_c

__all__ = ["to_c"]
