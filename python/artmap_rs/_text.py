"""Users' names and values as text, and tables of them for a prompt and for a notebook."""

import math
from collections.abc import Sequence
from html import escape
from typing import Any

from ._core import Model
from ._input.table import Level


class Description(str):
    """Text that shows as its lines at a prompt, and as a table in a notebook."""

    html: str = ""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.html


def described(lines: Sequence[str], html: str) -> Description:
    description = Description("\n".join(lines))
    description.html = html
    return description


def listing(
    notes: Sequence[str],
    lines: Sequence[str],
    header: Sequence[str],
    cells: Sequence[Sequence[str]],
    total: int,
) -> Description:
    """The first of `total` items: as `lines` in the text, and as rows of `cells` in HTML."""
    rest = total - len(lines)
    ending = [f"... and {rest} more; describe(top=None) lists all"] if rest else []
    html = html_table(notes, header, cells) + html_table(ending, (), ())
    return described([*notes, *lines, *ending], html)


def as_text(name: Any) -> str:
    """A feature or class name on one line, with its control characters spelled out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(name))


def column_names(core: Model) -> list[str]:
    """The features, and then the parts of their timestamps."""
    return [as_text(name) for name in core.column_names]


def level_text(level: Level | None) -> str:
    """In quotes if it could be taken for part of the rule around it."""
    if level is None:
        return "<missing>"
    text = as_text(level)
    is_odd = set(text) & set(",{}<>'\"\\") or " and " in f" {text} " or text != text.strip()
    return repr(level) if is_odd or not text else text


def braced(levels: Sequence[Level | None], more: Sequence[str] = ()) -> str:
    return "{" + ", ".join([*map(level_text, levels), *more]) + "}"


def value_text(value: Level) -> str:
    if isinstance(value, float):
        return "missing" if math.isnan(value) else f"{value:.8g}"
    return level_text(value)


def outcome_text(outcome: Any) -> str:
    if isinstance(outcome, list):
        return f"[{', '.join(map(outcome_text, outcome))}]"
    return f"{outcome:.6g}" if isinstance(outcome, float) else as_text(outcome)


def count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def percent(share: float) -> str:
    """It is 100% only if it really is."""
    return "99.9%" if 0.999 < share < 1 else f"{100 * share:.3g}%"


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def html_table(notes: Sequence[str], header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Paragraphs, and under them a table if it has rows. Nothing in them is markup."""

    def line(cells: Sequence[str], tag: str) -> str:
        inside = (f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(inside)}</tr>"

    body = "".join(line(row, "td") for row in rows)
    table = f"<table><thead>{line(header, 'th')}</thead><tbody>{body}</tbody></table>"
    text = "".join(f"<p>{escape(note)}</p>" for note in notes) + (table if rows else "")
    # These classes keep MathJax, in its two versions, from reading dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{text}</div>'
