"""Sparing a widget that has not changed from being drawn with one that has."""

from typing import TYPE_CHECKING, Self

from textual.geometry import Region, Size
from textual.strip import Strip

# A widget takes its styles from the first of its bases that is a widget, so one that is only mixed in must not be.
if TYPE_CHECKING:
    from textual.widget import Widget as _Widget
else:
    _Widget = object


class KeepsLines(_Widget):
    """Named first among a widget's bases, it keeps the widget's lines until that is refreshed or resized.

    When one widget changes, Textual asks all those around it for their lines, and each works out its styles anew.
    """

    _kept_lines: tuple[Region, Size, list[Strip]] | None = None

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        self._kept_lines = None
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def render_lines(self, crop: Region) -> list[Strip]:
        kept = self._kept_lines
        if kept is None or kept[:2] != (crop, self.outer_size):
            kept = self._kept_lines = (crop, self.outer_size, super().render_lines(crop))
        return kept[2]
