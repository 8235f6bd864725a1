"""Numbers as people read them."""


def percentage(share: float) -> str:
    """Only none shows as 0% and only all as 100%."""
    if 0 < share < 0.001:
        return f"{share * 100:.2g}%" if share >= 1e-6 else "<0.0001%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:.1%}"


def money_text(amount: float | None, signed: bool = False) -> str:
    if amount is None:
        return "–"
    digits = f"{abs(amount):,.0f}" if abs(amount) >= 100 else f"{abs(amount):.3g}"
    return ("-" if amount < 0 else "+" if signed and amount > 0 else "") + digits
