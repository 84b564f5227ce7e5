"""The text layer of a PDF file. A form feed parts its pages."""

import io
import logging
import re
import unicodedata
from collections.abc import Iterator

from entityrank.data.example import Document
from entityrank.data.limits import MOST_PDF_BYTES
from entityrank.data.text_file import TextFile, composed
from entityrank.errors import InputError
from entityrank.progress import log

PAGE_BREAK = "\f"
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"\b([^\W\d]*[a-z])-\n([a-z]+)")

# pypdf tells of every flaw that it repairs, which would be printed if nothing handled it.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def recognises(file: TextFile) -> bool:
    return file.suffix == ".pdf" or file.head.startswith(b"%PDF-")


def read(file: TextFile) -> Iterator[Document]:
    for text in file.parse([(0, file.content(MOST_PDF_BYTES))], _text):
        file.check_size(len(text), 0)
        if text.strip():
            yield Document(file.name.stem, text)
        elif file.named:
            file.reject("this PDF holds no text; if it is a scan, run it through OCR first")
        else:
            log.warning("%s: passed over, since it holds no text; a scan needs OCR first", file.place)


def _text(content: bytes) -> str:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    try:
        pages = [page.extract_text() for page in PdfReader(io.BytesIO(content)).pages]
    except FileNotDecryptedError:
        raise InputError("this PDF needs a password; save a copy without one") from None
    except Exception as error:  # damage surfaces as errors of many types, with no common base
        raise InputError(f"this is not a PDF that can be read ({error}); get a sound copy") from error
    text = f"\n{PAGE_BREAK}".join(page.replace(PAGE_BREAK, "\n").strip() for page in pages)
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _rejoined(composed(text.encode(errors="replace").decode()))


def _rejoined(text: str) -> str:
    """Mend words that a line's end broke. The hyphen stays if the text also has it within a line."""
    compounds = set(re.findall(r"\b\w+-\w+", text))

    def mended(found: re.Match[str]) -> str:
        compound = f"{found[1]}-{found[2]}"
        return compound if compound in compounds else found[1] + found[2]

    return _BROKEN_WORD.sub(mended, text)
