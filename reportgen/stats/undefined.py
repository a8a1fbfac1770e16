class Undefined(Exception):
    """A quantity has no value on these data. The reason is a key under `reasons` in the locales."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
