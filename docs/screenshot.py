"""Draw docs/screenshot.svg: the real editor, on a copy of the example ladder. Run `python -m docs.screenshot`."""

import asyncio
import os
import re
import shutil
import tempfile
from pathlib import Path

from studio.base.places import shipped
from studio.tui.app import StudioApp
from tests.support.tui import drive


async def draw(scratch: Path) -> str:
    """Add a vague criterion to level 2, and show what the editor says about it."""
    folder = shutil.copytree(shipped("ladders") / "month-end-close", scratch / "month-end-close")
    async with drive(StudioApp(None, ladder=folder), size=(136, 34)) as user:
        await user.press("down", "down", "enter", "ctrl+t", "ctrl+t", "ctrl+t", "down", "down", "down", "ctrl+n")
        await user.type("The reconciliation is clear and professional\nThe correct balance\n")
        await user.press("escape", "up", "up", "up", "enter", "down")
        return user.app.export_screenshot(title="Ladder Studio", simplify=True)


def main() -> None:
    """Write the picture beside this file."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, USERPROFILE=scratch)
        picture = asyncio.run(draw(Path(scratch)))
    # The picture would otherwise fetch its font from a third party.
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    picture = picture.replace("Fira Code, monospace", "Fira Code, Menlo, Consolas, DejaVu Sans Mono, monospace")
    Path(__file__).with_suffix(".svg").write_text(picture, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
