"""Numbers as people read them. Every page can use the filters."""

from django import template

register = template.Library()


@register.filter
def points(value: float | None, digits: int = 2) -> str:
    """A score without trailing zeros, or a dash where there is none."""
    if not isinstance(value, int | float):
        return "–"
    return f"{round(value, digits) + 0:.12g}"


@register.filter
def percent(share: float | None) -> str:
    return f"{share:.0%}" if isinstance(share, int | float) else "–"


@register.filter
def signed(value: float) -> str:
    digits = 3 if 0 < abs(value) < 0.01 else 2
    return f"{value:+.{digits}f}".replace("-", "−") if value else "0"


def two_places(value: float) -> str:
    return f"{round(value, 2) + 0:.2f}".replace("-", "−")


@register.filter
def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


@register.filter
def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 1:
        return "under a minute"
    if minutes < 90:
        return f"about {counted(minutes, 'minute')}"
    return f"about {round(minutes / 60):,} hours"


@register.filter
def money(amount: float) -> str:
    return "under $0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


@register.filter
def roughly(count: int) -> str:
    if count >= 1_000_000:
        return f"{count / 1_000_000:,.1f} million"
    return f"{round(count, -3 if count >= 10_000 else -2 if count >= 1000 else 0):,}"
