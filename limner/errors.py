"""The one error that users are meant to read."""


class InputError(ValueError):
    """Input that Limner cannot use. The message names the cause and, where it can, what to change."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
