"""The text of a box file, out of its zip if it has one."""

import zipfile
import zlib
from pathlib import PurePosixPath

from counterplay.core.errors import BoxFileError
from counterplay.core.limits import LARGEST_UNZIPPED, MIB
from counterplay.io.boxes.base import BoxSource
from counterplay.io.inputs import BOUNDED_ZIP_METHODS, NotTextError, TooLargeError, read_rest
from counterplay.io.text import decode

#: CVAT's XML packs about 10 to 1. Beyond this ratio, only a small file is worth unpacking.
_TIGHTEST_PACKING, _SMALL = 200, 8 * MIB


def read_contents(source: BoxSource) -> str:
    try:
        with source.path.open("rb") as file:
            is_zip = file.peek(4).startswith((b"PK\x03\x04", b"PK\x05\x06"))
            return decode(_unzipped(source) if is_zip else read_rest(file), source.path)
    except NotTextError:
        raise source.error(
            "this is not a text file. Give a box file: CSV, CVAT's XML or zip, or JSON."
        ) from None
    except TooLargeError as error:
        raise source.error(f"{error}. Split it, as into one file for each half or play.") from None
    except OSError as error:
        raise BoxFileError(
            f"Cannot read {source.path}: {error.strerror or error}. Give the path of a box file."
        ) from error


def _unzipped(source: BoxSource) -> bytes:
    try:
        with zipfile.ZipFile(source.path) as archive:
            member = _annotations(source, archive)
            most = min(max(_TIGHTEST_PACKING * source.path.stat().st_size, _SMALL), LARGEST_UNZIPPED)
            if member.file_size > most:
                raise source.error(f"the zip expands to over {most // MIB} MiB. Unzip it and give the XML.")
            with archive.open(member) as file:
                return file.read(member.file_size)  # It may hide more than it states.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise source.error(f"the zip cannot be opened ({error}). Export it again, or unzip it.") from None


def _annotations(source: BoxSource, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    if "xl/workbook.xml" in archive.namelist() or "content.xml" in archive.namelist():
        raise source.error("this is a spreadsheet, not a text file. Save it as CSV.")
    xml = (member for member in archive.infolist() if member.filename.lower().endswith(".xml"))
    found = [member for member in xml if not PurePosixPath(member.filename).name.startswith(".")]
    if len(found) != 1:
        raise source.error(
            f"the zip holds {len(found)} XML files, where CVAT's has one. Unzip it and give the box file."
        )
    if found[0].compress_type not in BOUNDED_ZIP_METHODS:
        raise source.error("the zip is packed by an unusual method. Unzip it and give the XML.")
    return found[0]
