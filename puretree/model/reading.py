"""`Reading`: what a second file needs, to be read as a model's own table was."""

from attrs import frozen

from puretree.base.errors import DataError, listing


@frozen(kw_only=True)
class Reading:
    """The default stands for a table that was read with no option, or that came from no file."""

    def record(self) -> dict[str, object]:
        """Return what differs from the default, as plain data for a model file."""
        return {}

    @classmethod
    def from_record(cls, record: dict[str, object]) -> "Reading":
        """Check and read what `record` gave."""
        if record:
            raise DataError(f"the reading has the unknown keys {listing(record)}")
        return cls()
