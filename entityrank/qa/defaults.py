"""The defaults of asking. They stand apart so that `--help` can show them without the slow imports."""

MIN_PROBABILITY = 0.8
PASSAGES = 5
TOP = 5
HOST, PORT = "127.0.0.1", 8377
