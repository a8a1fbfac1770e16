import msgspec


class Record(msgspec.Struct, frozen=True):
    """A frozen part of the JSON report."""
