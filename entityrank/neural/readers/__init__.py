"""The readers, one a file, by name."""

from collections.abc import Callable

from torch import nn

from entityrank.neural.readers.attention_over_attention import AttentionOverAttentionReader
from entityrank.neural.readers.attention_sum import AttentionSumReader
from entityrank.neural.readers.attentive import AttentiveReader
from entityrank.neural.readers.consensus import ConsensusReader
from entityrank.neural.readers.gated import GatedReader
from entityrank.neural.readers.stanford import StanfordReader
from entityrank.neural.settings import Settings

# From the vocabulary's size and the settings, a network from a batch to its candidates' log-probabilities.
NETWORKS: dict[str, Callable[[int, Settings], nn.Module]] = {
    "stanford-ar": StanfordReader,
    "attentive": AttentiveReader,
    "as": AttentionSumReader,
    "cas": ConsensusReader,
    "ga": GatedReader,
    "aoa": AttentionOverAttentionReader,
}
