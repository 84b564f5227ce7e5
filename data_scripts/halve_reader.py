"""Store a reader's weights in half precision, which loading widens again: halve_reader.py MODEL OUTPUT."""

import sys

from entityrank.neural.model import ReaderModel


def main(source: str, output: str) -> None:
    model = ReaderModel.read(source)
    model.network.half()
    model.write(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
