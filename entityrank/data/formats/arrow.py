"""The rows of a Parquet or Arrow file."""

from collections.abc import Iterator
from typing import Any

from entityrank._runtime.limits import check_expansion
from entityrank._runtime.text_file import TextFile

_PARQUET, _FEATHER, _STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"  # Hugging Face writes a stream
_BATCH_ROWS = 256


def recognises(file: TextFile) -> bool:
    return file.head.startswith((_PARQUET, _FEATHER, _STREAM)) and b"\0" in file.head


def rows(file: TextFile) -> Iterator[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with file.seekable() as (stream, size):
            if file.head.startswith(_PARQUET):
                batches = pq.ParquetFile(stream).iter_batches(_BATCH_ROWS)
            elif file.head.startswith(_FEATHER):
                reader = pa.ipc.open_file(stream)
                batches = map(reader.get_batch, range(reader.num_record_batches))
            else:
                batches = pa.ipc.open_stream(stream)
            expanded = 0
            for batch in batches:
                check_expansion(file.place, size, expanded := expanded + batch.nbytes)
                batch.validate(full=True)
                yield from batch.to_pylist()
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise file.error(f"the file is cut short or damaged ({error}); get a sound copy") from None
