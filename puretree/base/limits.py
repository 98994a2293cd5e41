"""The sizes past which input is refused. Each is far above real use; docs/limits.md explains them."""

MAX_LINE_CHARACTERS = 16_000_000
MAX_COLUMNS = 100_000
MAX_SPARSE_CELLS = 100_000_000  # The zeros that the sparse rows of an ARFF file leave unwritten.
MAX_CLASSES = 10_000
MAX_GZIP_RATIO = 100
GZIP_ALLOWANCE = 64_000_000  # A file may always unpack to this many bytes, however well it packs.
MAX_MODEL_BYTES = 256_000_000
MAX_WEIGHT = 1e100  # Keeps sums of weighted squares inside the range of a float.
MAX_TARGET = 1e100
