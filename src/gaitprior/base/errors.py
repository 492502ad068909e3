"""The one exception that bad input raises."""


class InputError(ValueError):
    """A file or setting that cannot be used. The message is one line: file, place and cause."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.splitlines()))
