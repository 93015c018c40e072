"""The cells of formats that have types, as the text that a CSV file would have."""

from decimal import Decimal


def cell_text(decimal: str, cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    if isinstance(cell, float | Decimal):
        is_nan = cell != cell
        return "" if is_nan else str(cell).removesuffix(".0").replace(".", decimal)
    return "" if cell is None else str(cell)
