"""What a figure shows, as CSV: one row for each point of a curve, band or image."""

import csv
from collections.abc import Iterator
from io import StringIO
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import FillBetweenPolyCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from echoshift.files.spreadsheets import as_cell

COLUMNS = "panel", "title", "series", "curve", "x_label", "y_label", "x", "y", "value"


def _points(artist: Artist, axes: Axes) -> Iterator[Any]:
    """Arrays of (x, y) or (x, y, value). A line across a whole panel has only one coordinate."""
    if isinstance(artist, Line2D):
        in_data = artist.get_transform().contains_branch_separately(axes.transData)
        yield np.where(in_data, artist.get_xydata(), np.nan)[: None if all(in_data) else 1]
    elif isinstance(artist, FillBetweenPolyCollection):
        for path in artist.get_paths():  # Out along one edge, and back along the other.
            out, back = np.split(np.asarray(path.vertices)[:-1], 2)
            yield from (out[1:], back[:0:-1])
    elif isinstance(artist, LineCollection):
        yield from filter(len, artist.get_segments())  # One whose ends are NaN is empty.
    elif isinstance(artist, AxesImage):
        values = np.ma.masked_array(artist.get_array()).filled(np.nan)
        left, right, bottom, top = artist.get_extent()
        x = np.linspace(left, right, 2 * values.shape[1] + 1)[1::2]
        y = np.linspace(bottom, top, 2 * values.shape[0] + 1)[1::2]
        yield np.stack([*np.meshgrid(x, y), values], axis=-1).reshape(-1, 3)


def _text(label: object) -> str:
    return as_cell(" ".join(str(label).split()))


def _axis_label(axes: Axes, axis: str) -> str:
    """Its own, or that of a panel which shares the axis."""
    sharing = getattr(axes, f"get_shared_{axis}_axes")().get_siblings(axes)
    labels = (getattr(each, f"get_{axis}label")() for each in (axes, *sharing))
    return _text(next(filter(None, labels), ""))


def as_csv(figure: Figure) -> str:
    """`series` is an artist's label. A leading underscore only keeps that out of the legend."""
    writer = csv.writer(text := StringIO(), lineterminator="\n")
    writer.writerow(COLUMNS)
    for panel, axes in enumerate((a for a in figure.axes if a.get_label() != "<colorbar>"), 1):
        title, curves = _text(axes.get_title("left")), dict[str, int]()
        labels = _axis_label(axes, "x"), _axis_label(axes, "y")
        for artist in (*axes.lines, *axes.collections, *axes.images):
            series = _text(str(artist.get_label()).removeprefix("_"))
            for points in _points(artist, axes):
                curves[series] = curve = curves.get(series, 0) + bool(len(points))
                start, end = (panel, title, series, curve, *labels), [""] * (3 - points.shape[1])
                writer.writerows(
                    (*start, *("" if v != v else f"{v:.7g}" for v in point), *end)
                    for point in points.tolist()
                )
    return text.getvalue()
