"""Keep what `fill` learns from a table: as a model for `--model`, or as an estimator."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from entityrank._runtime.progress import log
from entityrank.analysis.explanation import Explanation, explain
from entityrank.candidates.field_text import letters_and_digits
from entityrank.data.example import Example
from entityrank.errors import InputError
from entityrank.qa.fill import fill_table
from entityrank.qa.fill.file_names import DocumentFiles
from entityrank.qa.fill.lessons import lessons_of
from entityrank.qa.fill.question_lists import (
    Asked,
    as_field_table,
    read_field_table,
    read_question_list,
    readable_twice,
)
from entityrank.qa.fill.result import ColumnReport
from entityrank.qa.fill.table import FieldTable, read_table
from entityrank.qa.index import Index, Sources, flattened, opened_index
from entityrank.ranking.fields import FieldRanker
from entityrank.ranking.ranker import EntityRanker

if TYPE_CHECKING:
    import pandas

_PASSAGES_SEARCHED = 20


def adapt(
    questions: Any,
    *documents: Sources | Index,
    model: str | Path | None = None,
    format: str | None = None,
    seed: int = 0,
) -> EntityRanker:
    """Learn the columns of a table, as `fill` does, and keep the model.

    Parameters
    ----------
    questions : path, data frame, or iterable of mappings
        A table as for `fill`; or one as for `batch`, with `question`, `answers` and `file`, whose distinct
        questions are the fields. Guesses that `fill` or `batch` wrote in it are not learnt from.
    *documents : paths, Documents, or one Index
    model : str or path, optional
        The model that answers any other question; by default, as for `ask`.
    format : str, optional
        As for `build_index`.
    seed : int
        Decides which rows are held out together.

    Returns
    -------
    EntityRanker
        For the `model` of `fill`, `batch`, `ask`, `serve` and `explain`.
    """
    source, given = readable_twice(questions), list(flattened(documents))
    if (table := read_table(source)) is None:
        table, asked = read_field_table(source), read_question_list(source)
        if any(each.answers and not each.file for each in asked):
            given = [opened_index(given, format, lambda error: log.warning("%s", error))]
            table = as_field_table([_with_file(each, given[0]) for each in asked], table.place)
    lessons = lessons_of(table, questions, *DocumentFiles.open(given, format, but=[questions]))
    for each in lessons.not_found():
        nearest = f"; learning from “{each.nearest}”" if each.nearest else ""
        log.warning(
            "%s: “%s”, under %s, is not in the document%s", each.file, each.value, each.field, nearest
        )
    if not (columns := lessons.learnable()):
        raise InputError(
            f"{table.place} has no value of yours that its document holds, and guesses are never learnt from; "
            "fill in or correct some rows, or mark those that are right in a column named checked"
        )
    ranker = EntityRanker(features="fields", random_state=seed)
    ranker.model_ = FieldRanker.fit(lessons.texts, columns, seed, fallback=_fallback(model)).model
    ranker.learner = ranker.model_.settings.learner
    return ranker


def _fallback(model: object) -> str:
    """It is stored by name, so it must be one that opens."""
    if model is None:
        return ""
    if not isinstance(model, str | Path) or FieldRanker.of(EntityRanker.load(model)):
        raise InputError(
            "`model` answers the questions that were not learnt; give the name or file of one like wh"
        )
    return str(Path(model).resolve() if Path(model).is_file() else model)


def _with_file(asked: Asked, index: Index) -> Asked:
    """A question that names no file is taken to be about the best passage that holds its answer."""
    if asked.file or not asked.answers:
        return asked
    hits = index.search(f"{asked.question} {asked.answers[0]}", _PASSAGES_SEARCHED)
    files = (
        hit.passage.file
        for hit in hits
        if letters_and_digits(asked.answers[0]) in letters_and_digits(hit.passage.text)
    )
    if not (file := next(files, "")):
        log.warning("No document holds “%s”, the answer to %s", asked.answers[0], asked.question)
    return asked._replace(file=file)


def columns_of(ranker: EntityRanker) -> tuple[ColumnReport, ...]:
    if not (learnt := FieldRanker.of(ranker)):
        raise InputError("this model has learnt no fields; make one with `entityrank adapt`")
    return tuple(map(ColumnReport.of, learnt.stage.readers))


class FieldExtractor(BaseEstimator):
    """Learn a table's fields from a few filled rows, and find them in other documents.

    Parameters
    ----------
    format : str, optional
        The files' format, if it is not recognised.
    random_state : int, default 0
        Decides which rows are held out together.
    n_jobs : int, optional
        The processes that `predict` uses; -1 for one on each core.

    Attributes
    ----------
    ranker_ : EntityRanker
        The model, as `adapt` gives it.
    columns_ : tuple of ColumnReport
        Each learnt field, with its type and how many of its `held_out` rows were `right`.

    Examples
    --------
    >>> bills = {"a": "Tax 1.50\\nTotal 9.00", "b": "Tax 2.00\\nTotal 12.40"}
    >>> extractor = FieldExtractor().fit(bills, [{"file": "a", "Total": "9.00"}])
    >>> extractor.predict(bills)["Total (guess)"].tolist()
    ['9.00', '12.40']
    """

    def __init__(
        self, *, format: str | None = None, random_state: int = 0, n_jobs: int | None = None
    ) -> None:
        self.format = format
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, documents: Any, table: Any) -> Self:
        """Learn from the table's checked rows.

        Parameters
        ----------
        documents : paths, Documents, an Index, or a dict of texts by name
        table : path, data frame, or iterable of mappings
            As for `fill`.

        Returns
        -------
        self
        """
        table = readable_twice(table)
        self.ranker_ = adapt(table, documents, format=self.format, seed=self.random_state)
        self.columns_ = columns_of(self.ranker_)
        given, learnt = read_field_table(table), [each.field for each in self.columns_]
        self._fields = [each for each in given.columns if each in learnt or given.wants_values(each)]
        return self

    def predict(self, documents: Any) -> "pandas.DataFrame":
        """Fill a row for each file. A column that had no value is asked by its heading. This needs pandas.

        Parameters
        ----------
        documents : paths, Documents, an Index, or a dict of texts by name

        Returns
        -------
        pandas.DataFrame
            `file`, and for each field its `sure` values, then `FIELD (status)`, `FIELD (guess)`,
            `FIELD (probability)`, `FIELD (evidence)`, `FIELD (place)` and `FIELD (note)`.
        """
        check_is_fitted(self)
        table = FieldTable("the table", [["file", *self._fields]])
        return fill_table(table, None, [documents], None, self.ranker_, self.format, self.n_jobs).to_frame()

    def explain(self, document: Any, field: str, *, against: str | None = None) -> Explanation:
        """Show why a field's value beat its rival.

        Parameters
        ----------
        document : path or Document
        field : str
        against : str, optional
            The rival; by default the runner-up.

        Returns
        -------
        Explanation
        """
        check_is_fitted(self)
        files, (source, *_) = DocumentFiles.open([document], self.format)
        if not (read := next(files.read(source))).passages:
            raise InputError(f"{read.file}: {read.unreadable[0].reason}")
        text = read.text()
        return explain(self.ranker_, Example(text.text, field, blocks=tuple(text.blocks)), against=against)

    def save(self, path: str | Path) -> None:
        """Write the model file that `adapt` writes.

        Parameters
        ----------
        path : str or Path
        """
        check_is_fitted(self)
        self.ranker_.save(path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a model that `adapt` or `save` wrote.

        Parameters
        ----------
        path : str or Path

        Returns
        -------
        FieldExtractor
        """
        extractor = cls()
        extractor.ranker_ = EntityRanker.load(path)
        extractor.columns_ = columns_of(extractor.ranker_)
        extractor._fields = [each.field for each in extractor.columns_]
        return extractor
