"""Documents whose blocks are known."""

from dataclasses import dataclass

from entityrank.data.example import Document
from entityrank.documents.blocks import Block


@dataclass(frozen=True)
class StructuredDocument(Document):
    """A document with its `blocks`, which have their spans in its text.

    `notices` say what could not be read, and why. `attachment` is empty for a file itself, and otherwise says
    where in the file this is: `attachment a.pdf`, or `attachment fwd.eml, attachment a.pdf`.
    """

    blocks: tuple[Block, ...] = ()
    notices: tuple[Block, ...] = ()
    attachment: str = ""
