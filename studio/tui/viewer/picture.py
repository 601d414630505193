"""A picture in the terminal, two dots to a character."""

import io
from typing import TYPE_CHECKING

from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget

from studio.evidence.document import Picture

if TYPE_CHECKING:
    from PIL.Image import Image


def load_picture(picture: Picture) -> "Image":
    """A picture's dots. Raises one of `evidence.errors`."""
    from PIL import Image

    from studio.evidence.pictures import picture_png

    return Image.open(io.BytesIO(picture_png(picture))).convert("RGB")


class PictureView(Widget, can_focus=True):
    """Enough to tell what a picture is; its own program shows the detail."""

    DEFAULT_CSS = "PictureView { height: 1fr; }"
    image: "Image | None" = None
    _fitted: "Image | None" = None

    def show(self, image: "Image | None") -> None:
        """Draw another picture, or none."""
        self.image = image
        self.on_resize()

    def on_resize(self) -> None:
        self._fitted = self.image.copy() if self.image and self.size.area else None
        if self._fitted:
            self._fitted.thumbnail((self.size.width, self.size.height * 2))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        image, segments = self._fitted, []
        for x in range(image.width if image and y * 2 < image.height else 0):
            assert image is not None
            top, bottom = (image.getpixel((x, min(y * 2 + half, image.height - 1))) for half in (0, 1))
            assert isinstance(top, tuple) and isinstance(bottom, tuple)
            segments.append(Segment("▀", Style(color=Color.from_rgb(*top), bgcolor=Color.from_rgb(*bottom))))
        return Strip(segments).adjust_cell_length(self.size.width, self.rich_style)
