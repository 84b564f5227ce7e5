"""The training loop: epochs, checks, and when to stop."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch

from entityrank.data.example import Example
from entityrank.errors import InputError
from entityrank.neural.inputs.batching import Plan, make_batch, plan_epoch
from entityrank.neural.inputs.dataset import Dataset
from entityrank.neural.inputs.vocabulary import Vocabulary
from entityrank.neural.model import Check, ReaderModel
from entityrank.neural.readers import NETWORKS
from entityrank.neural.settings import Settings
from entityrank.neural.training.devices import choose_device
from entityrank.neural.training.holding_out import hold_out
from entityrank.neural.training.initialisation import initialise
from entityrank.neural.training.pretrained import check_source, pretrained_vectors
from entityrank.neural.training.state import Position, TrainingState
from entityrank.progress import bar, log, track

_MAY_CHANGE_ON_RESUMING = ("epochs", "patience", "check_every")


def train_reader(
    examples: Iterable[Example],
    settings: Settings,
    *,
    valid: Iterable[Example] | None = None,
    device: str = "auto",
    max_minutes: float | None = None,
    checkpoint: Path | None = None,
) -> ReaderModel:
    """The reader at its best check. A `checkpoint` is written at every check, and resumed if it exists.

    `max_minutes` counts from this call, reading included. At least one batch is learnt.
    """
    started, place = time.monotonic(), choose_device(device)
    if max_minutes is not None and not max_minutes > 0:
        raise InputError(f"the most minutes must be above 0, not {max_minutes}")
    with _own_torch_state(place):
        state = _resume(checkpoint, settings, place) if checkpoint and checkpoint.exists() else None
        if state is None:
            check_source(settings.embeddings)
        for given, validation in _splits(examples, valid, settings):
            training = given.answerable()
            data = training.fingerprint() + validation.fingerprint()
            if state is None or state.position.data == data:
                break
        else:
            raise InputError(
                f"{checkpoint} was trained on other questions; give the same ones, or start afresh"
            )
        _report_unanswerable(given, training)
        state = state or TrainingState(_new_model(training, settings), Position(data), place)
        log.info(
            "Training %s on %s, with %s questions and %s for validation",
            *(settings.reader, place, f"{training.questions:,}", f"{validation.questions:,}"),
        )
        for check in _checks(state, training, validation, started, 60 * (max_minutes or math.inf)):
            state.record(check)
            log.info("%s", _describe(check))
            if checkpoint:
                state.write(checkpoint)
    return state.best


@contextmanager
def _own_torch_state(device: torch.device) -> Iterator[None]:
    """Leave the caller's random numbers alone, and flush the denormals that slow a CPU's backward pass."""
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.set_flush_denormal(True)
        try:
            yield
        finally:
            torch.set_flush_denormal(False)


def _splits(
    examples: Iterable[Example], valid: Iterable[Example] | None, settings: Settings
) -> Iterable[tuple[Dataset, Dataset]]:
    """The training and validation questions; then any other split that a checkpoint may have used."""

    def read(questions: Iterable[Example]) -> Dataset:
        return Dataset.of(track(questions, "Reading questions"), number_names=settings.number_names)

    if valid is None:
        return hold_out(read(examples), settings.validation_fraction, settings.seed)
    if not (validation := read(valid)).answerable().questions:
        raise InputError(
            "no validation question has an answer among the candidates that its passage mentions"
        )
    return [(read(examples), validation)]


def _report_unanswerable(given: Dataset, training: Dataset) -> None:
    if not training.questions:
        raise InputError(
            "no question has an answer among the candidates that its passage mentions, so there is nothing to learn"
        )
    if left_out := given.questions - training.questions:
        log.warning("Leaving out %s questions with no answer among the mentioned candidates", f"{left_out:,}")


def _new_model(training: Dataset, settings: Settings) -> ReaderModel:
    vocabulary = Vocabulary.of(training, settings.vocabulary_size, settings.unknown_words)
    torch.manual_seed(settings.seed)
    network = NETWORKS[settings.reader](len(vocabulary), settings)
    initialise(network, settings.initialisation)
    if settings.embeddings != "random":
        rows, vectors = pretrained_vectors(settings.embeddings, vocabulary.words, settings.embedding_size)
        network.encoder.embedding.words.weight.data[rows] = torch.from_numpy(vectors)
        log.info(
            "%s of %s words start from pretrained vectors", f"{len(rows):,}", f"{len(vocabulary.words):,}"
        )
    return ReaderModel(settings, vocabulary, network)


def _resume(checkpoint: Path, settings: Settings, device: torch.device) -> TrainingState:
    state = TrainingState.read(checkpoint, device)
    for name, stored in asdict(state.best.settings).items():
        if stored != getattr(settings, name) and name not in _MAY_CHANGE_ON_RESUMING:
            raise InputError(
                f"{checkpoint} was trained with {name} {stored!r}, not {getattr(settings, name)!r}; "
                "give the same settings, or start afresh"
            )
    state.best = replace(state.best, settings=settings)
    log.info("Resuming from %s, after %s questions", checkpoint, f"{state.position.questions:,}")
    return state


def _checks(
    state: TrainingState, training: Dataset, validation: Dataset, started: float, seconds: float
) -> Iterator[Check]:
    """Train, pausing every `check_every` questions, or every epoch if that is sooner, and at the end."""
    model, position = state.best, state.position
    settings, rows = model.settings, model.vocabulary.rows(training.spellings)
    earlier_minutes = model.curve[-1].minutes if model.curve else 0.0
    interval, total = min(settings.check_every, training.questions), settings.epochs * training.questions
    loss, checked = 0.0, position.questions
    for plan in _remaining_batches(training, settings, position):
        before = position.questions
        loss += state.step(make_batch(training.passages, plan, rows, state.device))
        is_last = time.monotonic() - started >= seconds or position.questions >= total
        if is_last or position.questions // interval > before // interval:
            mean_loss = float(loss) / (position.questions - checked)
            if not math.isfinite(mean_loss):
                raise InputError("training diverged, since its loss is not a number; lower the learning rate")
            accuracy = state.averaged.accuracy(validation) if validation.passages else None
            yield Check(
                earlier_minutes + (time.monotonic() - started) / 60, position.questions, mean_loss, accuracy
            )
            loss, checked = 0.0, position.questions
        if is_last:
            return


def _remaining_batches(training: Dataset, settings: Settings, position: Position) -> Iterator[Plan]:
    while position.epoch < settings.epochs:
        random = np.random.default_rng([settings.seed, position.epoch])
        plans = plan_epoch(training.passages, settings.batch_size, random)
        with bar(f"Epoch {position.epoch + 1}", len(plans)) as advance:
            advance(position.batch)
            for plan in plans[position.batch :]:
                if position.checks_since_best >= settings.patience:
                    log.info("Stopping early: the last %d checks were no better", settings.patience)
                    return
                yield plan
                advance(1)
        position.epoch, position.batch = position.epoch + 1, 0


def _describe(check: Check) -> str:
    accuracy = "" if check.accuracy is None else f", validation accuracy {check.accuracy:.1%}"
    return f"{check.minutes:.1f} min, {check.questions:,} questions: loss {check.loss:.3f}{accuracy}"
