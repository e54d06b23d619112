"""Open a text file, compressed or not and in any encoding, as UTF-8."""

from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from noisefilter.errors import InputError
from noisefilter.reading.limits import check_size

# Tables hold too little prose to tell one regional code page from another, so any but the commonest must be named.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_BLOCK = 1 << 16
_GZIP_MARK = b"\x1f\x8b"


@dataclass(frozen=True, eq=False)
class TextFile:
    """`content` is None where the file on disk will do as it is, which spares holding it in memory."""

    path: Path
    content: bytes | None
    notes: list[str] = field(default_factory=list)

    def open(self) -> pa.NativeFile:
        return pa.OSFile(str(self.path)) if self.content is None else pa.BufferReader(self.content)

    def read(self, start: int = 0, n_bytes: int | None = None) -> bytes:
        """A negative `start` counts from the end."""
        with self.open() as stream:
            stream.seek(max(0, stream.size() + start) if start < 0 else start)
            return stream.read(n_bytes)


def open_text(path: Path, encoding: str | None, most_bytes: int) -> TextFile:
    check_size(path.name, path.stat().st_size, most_bytes)
    text = TextFile(path, None)
    if text.read(0, len(_GZIP_MARK)) == _GZIP_MARK:
        text = TextFile(path, _unzipped(path, most_bytes))
    found = encoding or _detect(text)
    if found is None:
        raise InputError(f"{path.name} is not a table in a format that can be read, or its text needs --encoding.")
    if found in ("ascii", "utf-8", "utf-8-sig"):
        return text
    try:
        content = text.read().decode(found).encode()
    except UnicodeError as error:
        raise wrong_encoding(path, found) from error
    is_guess = found == "cp1252" and encoding is None
    return TextFile(path, content, ["Read as Windows-1252 text. If letters look wrong, give --encoding."] * is_guess)


def wrong_encoding(path: Path, tried: str = "utf-8") -> InputError:
    return InputError(
        f"{path.name} is not {tried} text throughout, or is cut off. Name its encoding with --encoding, "
        "such as cp1251 or shift_jis, or save it as UTF-8."
    )


def _unzipped(path: Path, most_bytes: int) -> bytes:
    blocks, size = [], 0
    with pa.input_stream(path, compression="gzip") as stream:
        while block := stream.read(256 * _BLOCK):
            blocks.append(block)
            check_size(path.name, size := size + len(block), most_bytes)
    return b"".join(blocks)


def _detect(text: TextFile) -> str | None:
    import chardet

    return chardet.detect(_telling_part(text), include_encodings=_ENCODINGS, compat_names=False)["encoding"]


def _telling_part(text: TextFile) -> bytes:
    """The first stretch that is not plain ASCII, since a table's only accent may be in its last row."""
    with text.open() as stream:
        while block := stream.read(_BLOCK):
            if not block.isascii():
                return block + stream.read(_BLOCK)
    return text.read(0, _BLOCK)
