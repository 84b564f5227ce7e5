"""Text that comes with a charset's label, which means here what it does to a browser."""

import codecs
import re

_DECLARATION = re.compile(
    rb"""<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE
)
_SUPERSETS = {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext"}  # which the Encoding Standard decodes them as
_DECLARED_WITHIN = 4096


def declared_charset(page: bytes) -> str:
    label = found[1].decode() if (found := _DECLARATION.search(page, 0, _DECLARED_WITHIN)) else ""
    return "utf-8" if label.lower().startswith(("utf-16", "unicode")) else label  # it was just read as ASCII


def codec_name(label: str) -> str:
    """
    >>> [codec_name(label) for label in ("ISO-8859-1", "gb2312", "ks_c_5601-1987", "utf-7", "unknown-8bit")]
    ['cp1252', 'gb18030', 'cp949', 'utf-7', 'utf-8']
    """
    import webencodings

    try:
        name = codecs.lookup(label).name
        b" ".decode(name, "replace")  # unlike zlib, which is a codec too
    except (LookupError, ValueError):
        name = "utf-8"
    encoding = webencodings.lookup(label) or webencodings.lookup(name)
    name = (
        encoding.codec_info.name
        if encoding and encoding.name not in ("replacement", "x-user-defined")
        else name
    )
    return _SUPERSETS.get(name, name)


def decoded(content: bytes, label: str | None) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    codec = "utf-8" if content.startswith(codecs.BOM_UTF8) else codec_name(label or "utf-8")
    if codec not in ("utf-8", "cp1252"):
        return content.decode(codec, "replace")
    # Programs give these two labels whatever the text is, and little of Windows-1252 is sound UTF-8 too.
    sound = content.decode("utf-8-sig", "ignore")
    damaged, accented = len(content) - len(sound.encode()), len(sound) - len(sound.encode("ascii", "ignore"))
    is_utf8 = damaged <= accented or content.startswith(codecs.BOM_UTF8)
    return content.decode("utf-8-sig" if is_utf8 else "cp1252", "replace")
