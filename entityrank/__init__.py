"""Answer a question about a text by ranking the text's entities."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from entityrank.analysis.ablation import ablate as ablate
    from entityrank.analysis.auditing import audit as audit
    from entityrank.analysis.comparison import compare as compare
    from entityrank.analysis.evaluation import Evaluation as Evaluation
    from entityrank.analysis.evaluation import evaluate as evaluate
    from entityrank.analysis.explanation import explain as explain
    from entityrank.cloze.making import make_cloze as make_cloze
    from entityrank.data.example import Candidate as Candidate
    from entityrank.data.example import Document as Document
    from entityrank.data.example import Example as Example
    from entityrank.data.ranking import Ranking as Ranking
    from entityrank.data.reading import read_documents as read_documents
    from entityrank.data.reading import read_examples as read_examples
    from entityrank.data.writing import write_examples as write_examples
    from entityrank.errors import InputError as InputError
    from entityrank.neural.reader import NeuralReader as NeuralReader
    from entityrank.ranking.ensemble import Ensemble as Ensemble
    from entityrank.ranking.extraction import extract as extract
    from entityrank.ranking.extractor import FeatureExtractor as FeatureExtractor
    from entityrank.ranking.loading import load_scorer as load_scorer
    from entityrank.ranking.ranker import EntityRanker as EntityRanker
    from entityrank.ranking.reranking import Reranker as Reranker
    from entityrank.retrieval.answers import Answer as Answer
    from entityrank.retrieval.answers import Answers as Answers
    from entityrank.retrieval.asking import ask as ask
    from entityrank.retrieval.calibrating import calibrate as calibrate
    from entityrank.retrieval.index import Index as Index
    from entityrank.retrieval.indexing import build_index as build_index
    from entityrank.templates.case import Case as Case
    from entityrank.templates.declaring import template as template

# Each name is imported on first use, so that `--help` does not wait for spaCy and LightGBM.
_HOMES = {
    "Answer": "retrieval.answers",
    "Answers": "retrieval.answers",
    "Candidate": "data.example",
    "Case": "templates.case",
    "Document": "data.example",
    "Ensemble": "ranking.ensemble",
    "EntityRanker": "ranking.ranker",
    "Evaluation": "analysis.evaluation",
    "Example": "data.example",
    "FeatureExtractor": "ranking.extractor",
    "Index": "retrieval.index",
    "InputError": "errors",
    "NeuralReader": "neural.reader",
    "Ranking": "data.ranking",
    "Reranker": "ranking.reranking",
    "ablate": "analysis.ablation",
    "ask": "retrieval.asking",
    "audit": "analysis.auditing",
    "build_index": "retrieval.indexing",
    "calibrate": "retrieval.calibrating",
    "compare": "analysis.comparison",
    "evaluate": "analysis.evaluation",
    "explain": "analysis.explanation",
    "extract": "ranking.extraction",
    "load_scorer": "ranking.loading",
    "make_cloze": "cloze.making",
    "read_documents": "data.reading",
    "read_examples": "data.reading",
    "template": "templates.declaring",
    "write_examples": "data.writing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'entityrank' has no attribute {name!r}")
    return getattr(import_module(f"entityrank.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
