"""Numbers in messages."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """As in "1 player" and "2 players". `plural` is for a noun that takes more than an s."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
