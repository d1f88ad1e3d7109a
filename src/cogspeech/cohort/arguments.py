"""Arguments that may be one value or several."""

import os
from collections.abc import Iterable
from pathlib import Path

Names = str | Iterable[str]
Paths = str | Path | Iterable[str | Path]


def listed(values: Names | Paths | None) -> tuple[str, ...]:
    return (str(values),) if isinstance(values, str | os.PathLike) else tuple(map(str, values or ()))
