"""Inline SVG. Colours and line styles come from the classes in style.css."""

from collections.abc import Iterable, Sequence
from math import ceil, floor, log10

from markupsafe import Markup

Span = tuple[float, float]
Ticks = Iterable[tuple[float, str]]
STRIP_WIDTH, STRIP_HEIGHT = 160, 16


def _element(tag: str, content: str = "", kind: str = "", **attributes: object) -> Markup:
    """An element whose attributes and text are escaped. `kind` is its class."""
    given = ({"class": kind} if kind else {}) | attributes
    listed = Markup("").join(
        Markup(' {}="{}"').format(name.replace("_", "-"), f"{value:.1f}" if isinstance(value, float) else value)
        for name, value in given.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(tag, listed, content)


def _svg(marks: Iterable[Markup], kind: str, width: int, height: int, label: str = "") -> Markup:
    spoken = {"role": "img", "aria_label": label} if label else {"aria_hidden": "true"}
    return _element("svg", Markup("").join(marks), kind, viewBox=f"0 0 {width} {height}", **spoken)


def _scaled(value: float, span: Span, start: float, end: float) -> float:
    return start + (end - start) * (value - span[0]) / ((span[1] - span[0]) or 1)


def round_ticks(span: Span, most: int = 6, least_step: float = 0) -> list[float]:
    """At most `most` + 1 values within the span, a step of 1, 2 or 5 times a power of ten apart."""
    rough = max((span[1] - span[0]) / most, least_step, 1e-9)
    step = next(size for factor in (1, 2, 5, 10) if (size := factor * 10.0 ** floor(log10(rough))) >= rough * 0.999)
    return [round(n * step, 9) for n in range(ceil(span[0] / step - 1e-9), floor(span[1] / step + 1e-9) + 1)]


def labelled(values: Iterable[float], form: str = "g") -> list[tuple[float, str]]:
    return [(value, format(value, form)) for value in values]


class Plot:
    """Axes to draw on, in the data's units. A template prints it as it is."""

    def __init__(self, label: str, x: Span, y: Span, height: int = 240, width: int = 480) -> None:
        self._label, self._x_span, self._y_span, self._size = label, x, y, (width, height)
        self._left, self._right, self._top, self._bottom = 50.0, width - 14.0, 10.0, height - 36.0
        self._marks: list[Markup] = []

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return _scaled(x, self._x_span, self._left, self._right), _scaled(y, self._y_span, self._bottom, self._top)

    def axes(self, x_ticks: Ticks, y_ticks: Ticks, x_title: str, y_title: str) -> None:
        add = self._marks.append
        for value, text in y_ticks:
            y = self._at(0, value)[1]
            add(_element("line", kind="grid", x1=self._left, x2=self._right, y1=y, y2=y))
            add(_element("text", text, x=self._left - 6, y=y + 4, text_anchor="end"))
        for value, text in x_ticks:
            x = self._at(value, 0)[0]
            add(_element("line", kind="axis", x1=x, x2=x, y1=self._bottom, y2=self._bottom + 4))
            add(_element("text", text, x=x, y=self._bottom + 17, text_anchor="middle"))
        add(_element("line", kind="axis", x1=self._left, x2=self._right, y1=self._bottom, y2=self._bottom))
        add(_element("text", x_title, x=(self._left + self._right) / 2, y=self._bottom + 33, text_anchor="middle"))
        middle = (self._top + self._bottom) / 2
        add(_element("text", y_title, x=-middle, y=11.0, transform="rotate(-90)", text_anchor="middle"))

    def line(self, points: Iterable[tuple[float, float]], kind: str = "line") -> None:
        listed = " ".join("{:.1f},{:.1f}".format(*self._at(*point)) for point in points)
        self._marks.append(_element("polyline", kind=kind, points=listed))

    def band(self, spans: Sequence[tuple[float, float, float]]) -> None:
        """Shade between the low and high value at each x. A single x gets a bar."""
        outline = [(x, high) for x, _, high in spans] + [(x, low) for x, low, _ in reversed(spans)]
        self.line(outline, "band" if len(spans) > 1 else "range")

    def dot(self, x: float, y: float, kind: str = "dot", title: str = "", radius: float = 4.0) -> None:
        cx, cy = self._at(x, y)
        self._marks.append(_element("circle", _element("title", title) if title else "", kind, cx=cx, cy=cy, r=radius))

    def diamond(self, x: float, y: float, title: str) -> None:
        path = "M{:.1f},{:.1f}m0,-7l7,7l-7,7l-7,-7z".format(*self._at(x, y))
        self._marks.append(_element("path", _element("title", title), "clinic", d=path))

    def text(self, x: float, y: float, text: str, kind: str = "") -> None:
        left, top = self._at(x, y)
        self._marks.append(_element("text", text, kind, x=left, y=top, text_anchor="middle"))

    def __html__(self) -> Markup:
        return _svg(self._marks, "plot", *self._size, self._label)


def _along(value: float, span: Span) -> float:
    return _scaled(min(max(value, span[0]), span[1]), span, 6.0, STRIP_WIDTH - 6.0)


def _rule(value: float, span: Span) -> Markup:
    x = _along(value, span)
    return _element("line", kind="axis", x1=x, x2=x, y1=0, y2=STRIP_HEIGHT)


def strip(
    value: float | None,
    span: Span,
    low: float | None = None,
    high: float | None = None,
    kind: str = "dot",
    rule: float | None = None,
    usual: Span | None = None,
    earlier: Iterable[float] = (),
) -> Markup:
    """A value on a line, for a table's cell: with its interval, a rule, a shaded usual range or earlier values."""
    if value is None:
        return Markup("")
    y, marks = STRIP_HEIGHT / 2, []
    if usual:
        left, right = (_along(end, span) for end in usual)
        marks.append(_element("rect", kind="usual", x=left, width=right - left, y=0, height=STRIP_HEIGHT))
    marks.append(_element("line", kind="grid", x1=0, x2=STRIP_WIDTH, y1=y, y2=y))
    if rule is not None:
        marks.append(_rule(rule, span))
    if low is not None and high is not None:
        marks.append(_element("line", kind=f"range {kind}", x1=_along(low, span), x2=_along(high, span), y1=y, y2=y))
    marks += [_element("circle", kind="earlier", cx=_along(own, span), cy=y, r=2.5) for own in earlier]
    marks.append(_element("circle", kind=kind, cx=_along(value, span), cy=y, r=4.5))
    return _svg(marks, "strip", STRIP_WIDTH, STRIP_HEIGHT)


def bar(value: float, largest: float, kind: str) -> Markup:
    """A bar to the left or right of zero, for a table's cell."""
    span = (-largest, largest)
    left, right = sorted((_along(0, span), _along(value, span)))
    filled = _element("rect", kind=kind, x=left, width=max(right - left, 1.0), y=2, height=STRIP_HEIGHT - 4, rx=1.5)
    return _svg([filled, _rule(0, span)], "strip", STRIP_WIDTH, STRIP_HEIGHT)
