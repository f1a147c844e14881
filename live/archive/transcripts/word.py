"""Word documents: typed paragraphs, Teams exports and tables."""

import io
import re
import zipfile
from itertools import islice, takewhile

from live.limits import MEBIBYTE, MOST_DOCUMENT_BYTES, MOST_FILE_LINES

from .cues import Cue, Notices
from .records import TranscriptError, too_big
from .tables import Row, only_speech, read_rows

BLOCKS = ".//w:p[not(ancestor::w:tr or ancestor::w:p)] | .//w:tr[not(ancestor::w:tr)]"
# The library's `paragraph.text` omits tracked insertions, which a supervised transcript often has.
RUNS = ".//w:r[not(ancestor::w:moveFrom)]"
BOLD = "./w:rPr/w:b[not(@w:val='0' or @w:val='false')] | ./w:rPr/w:rStyle[@w:val='Strong']"


def read_word(data: bytes, notices: Notices) -> list[Cue]:
    rows = _rows(data)
    cues = read_rows(rows, notices)
    if cues is None:
        rows = only_speech(rows, notices)
        cues = [Cue(where, line) for where, cells in rows for line in "\t".join(cells).splitlines()]
    return cues


def _unpacked(data: bytes) -> io.BytesIO:
    """The same archive, uncompressed. No part is read past the size that it declares, which may be a lie."""
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(plain, "w") as copy:
        parts = {part.filename: part for part in packed.infolist()}.values()
        if sum(part.file_size for part in parts) > MOST_DOCUMENT_BYTES:
            most = f"{MOST_DOCUMENT_BYTES // MEBIBYTE} MiB"
            raise too_big("unpacked, the document", most, "take out its pictures, or save it as .txt")
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile  # Word writes no other kind, and the others cannot be read in part
            with packed.open(part) as file:
                copy.writestr(part.filename, file.read(part.file_size))
    return plain


def _rows(data: bytes) -> list[Row]:
    import docx

    rows: list[Row] = []
    bold: dict[int, str] = {}  # how each paragraph begins
    try:
        body = docx.Document(_unpacked(data)).element.body
        if list(islice(body.iter("{*}p", "{*}tr", "{*}br"), MOST_FILE_LINES, MOST_FILE_LINES + 1)):
            raise too_big("the document", f"{MOST_FILE_LINES:,} lines")
        for number, block in enumerate(body.xpath(BLOCKS), 1):
            cells = [cell.xpath(".//w:p") for cell in block.xpath("./w:tc")] or [[block]]
            texts = ["\n".join("".join(run.text for run in p.xpath(RUNS)) for p in cell) for cell in cells]
            rows.append((f"paragraph {number}", texts))
            if cells == [[block]]:
                heavy = takewhile(lambda run: run.xpath(BOLD), block.xpath(RUNS))
                bold[number - 1] = "".join(run.text for run in heavy).rstrip()
    except TranscriptError:
        raise
    except Exception:  # zipfile, zlib, lxml and python-docx each raise their own, with no common base
        raise TranscriptError(
            "not a readable Word document; open it in Word and save it as .docx, with no password"
        ) from None
    return _with_colons(rows, bold)


def _with_colons(rows: list[Row], bold: dict[int, str]) -> list[Row]:
    """Where only bold type sets the speakers' names off from their words."""
    rests = {i: rows[i][1][0].removeprefix(name) for i, name in bold.items() if name[-1:].isalnum()}
    labelled = {i: f"{bold[i]}:{rest}" for i, rest in rests.items() if re.match(r" +[^\W\d]", rest)}
    if 2 * len(labelled) <= sum(bool("".join(cells).strip()) for _, cells in rows):
        return rows
    return [(where, [labelled[i]] if i in labelled else cells) for i, (where, cells) in enumerate(rows)]
