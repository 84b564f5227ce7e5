"""The readers, one a file, by name."""

from collections.abc import Callable

from torch import nn

from entityrank.neural.readers.attention_over_attention import AttentionOverAttentionReader
from entityrank.neural.readers.attention_sum import AttentionSumReader
from entityrank.neural.readers.attentive import AttentiveReader
from entityrank.neural.readers.bidaf import BiDAFReader
from entityrank.neural.readers.coattention import CoattentionReader
from entityrank.neural.readers.consensus import ConsensusReader
from entityrank.neural.readers.deep_lstm import DeepLSTMReader
from entityrank.neural.readers.epireader import EpiReader
from entityrank.neural.readers.gated import GatedReader
from entityrank.neural.readers.impatient import ImpatientReader
from entityrank.neural.readers.iterative import IterativeReader
from entityrank.neural.readers.match_lstm import MatchLSTMReader
from entityrank.neural.readers.memory_network import MemoryNetwork
from entityrank.neural.readers.r_net import RNetReader
from entityrank.neural.readers.stanford import StanfordReader
from entityrank.neural.settings import ReaderSettings

# From the vocabulary's size and the settings, a `ClozeReader` or a `SpanReader`.
NETWORKS: dict[str, Callable[[int, ReaderSettings], nn.Module]] = {
    "stanford-ar": StanfordReader,
    "attentive": AttentiveReader,
    "as": AttentionSumReader,
    "cas": ConsensusReader,
    "ga": GatedReader,
    "aoa": AttentionOverAttentionReader,
    "deep-lstm": DeepLSTMReader,
    "impatient": ImpatientReader,
    "memnn": MemoryNetwork,
    "iterative": IterativeReader,
    "epireader": EpiReader,
    "match-lstm": MatchLSTMReader,
    "bidaf": BiDAFReader,
    "dcn": CoattentionReader,
    "r-net": RNetReader,
}
