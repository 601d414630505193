"""The large inputs of a generated ladder: workbooks, PDFs, logs and raw data of the sizes that real ladders hold."""

import io
import random
import textwrap
import zlib
from pathlib import Path

from benchmarks.vocabulary import ENGLISH


def add_bulk(folder: Path, files: int, size: int, chance: random.Random) -> None:
    """Fill a folder with about `size` bytes: a sixth of the files each are workbooks and PDFs, and one is a long log.

    The rest is raw data in a format that nothing reads, as scans, recordings and simulation results are.
    """
    folder.mkdir(parents=True)
    scale = min(1.0, size / (400 * 2**20))
    for index in range(files // 6):
        rows, pages = chance.choice((200, 1000, 5000, 20_000)), chance.choice((5, 20, 60, 200))
        (folder / f"ledger-{index + 1}.xlsx").write_bytes(workbook_bytes(max(20, int(rows * scale)), chance))
        (folder / f"report-{index + 1}.pdf").write_bytes(pdf_bytes(max(1, int(pages * scale)), chance))
    with (folder / "events.csv").open("w", encoding="utf-8") as log:
        log.write("Second,Sensor,Reading\n")
        log.writelines(f"{n},S{n % 97},{chance.random():.6f}\n" for n in range(int(1_000_000 * scale) + 1))
    raw = max(1, files - len(list(folder.iterdir())))
    each = max(1024, (size - sum(path.stat().st_size for path in folder.iterdir())) // raw)
    for index in range(raw):
        (folder / f"capture-{index + 1}.raw").write_bytes(b"\0" + chance.randbytes(each))


def workbook_bytes(rows: int, chance: random.Random) -> bytes:
    """A workbook of one sheet with eight columns."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Stock")
    sheet.append(["Line", "Item", "Keeper", "Bin", "Count", "Weight", "Price", "Age"])
    items, people = ENGLISH.names(40, chance), ENGLISH.people.split()
    for line in range(1, rows + 1):
        numbers = chance.randrange(900), round(chance.uniform(0, 90), 1), round(chance.uniform(1, 99), 2), line % 365
        sheet.append([line, chance.choice(items), chance.choice(people), f"B{chance.randrange(400)}", *numbers])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def pdf_bytes(pages: int, chance: random.Random) -> bytes:
    """A PDF with a full page of text on each page. None of our libraries writes text to PDF this quickly."""
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(pages))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {pages} /Kids [{kids}] >>".encode(),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for page in range(pages):
        lines = "".join(f"({line}) ' " for line in textwrap.wrap(ENGLISH.prose(60, chance), 95))
        drawn = zlib.compress(f"BT /F1 10 Tf 14 TL 60 790 Td {lines}ET".encode())
        holder = (
            f"/Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F1 3 0 R >> >> /Contents {5 + 2 * page} 0 R"
        )
        objects.append(f"<< /Type /Page {holder} >>".encode())
        objects.append(b"<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream" % (len(drawn), drawn))
    body, index = bytearray(b"%PDF-1.4\n"), b"0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, each)
    size = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, len(body))
    return bytes(body) + b"xref\n0 %d\n" % size + index + trailer
