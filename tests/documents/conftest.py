import io
import zipfile

import pytest

from entityrank.documents.blocks import written_out


@pytest.fixture(scope="session")
def paragraphs():
    """What the ranker would read of some blocks."""
    return lambda blocks: [" ".join(each.split()) for each in written_out(blocks).text.split("\n\n")]


@pytest.fixture(scope="session")
def zipped():
    def make(members):
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in members.items():
                archive.writestr(name, text)
        return content.getvalue()

    return make
