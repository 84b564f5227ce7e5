"""The pretrained models that shipped models learnt from, and what such a model can be tuned for."""

from typing import NamedTuple

DEFAULT_READER = "deepset/tinyroberta-squad2"
DEFAULT_CHECKER = "deepset/roberta-base-squad2"
DEFAULT_CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
REVISIONS = {
    DEFAULT_READER: "12b287c9df677e28b07f0a023850dba68c997dbf",
    DEFAULT_CHECKER: "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    DEFAULT_CROSS_ENCODER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}


class Task(NamedTuple):
    """`head` ends the name of the architecture. The rest is for messages."""

    head: str
    noun: str
    purpose: str
    example: str


READING = Task("ForQuestionAnswering", "reader", "answer questions", DEFAULT_READER)
RERANKING = Task("ForSequenceClassification", "cross-encoder", "score passages", DEFAULT_CROSS_ENCODER)
