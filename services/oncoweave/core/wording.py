"""Pieces of the sentences that analyses write."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 pair" or "1,200 pairs". `plural` is for what does not just take an s."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"
