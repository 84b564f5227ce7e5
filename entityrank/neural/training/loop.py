"""The training loop: epochs, checks, and when to stop."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch

from entityrank._runtime.progress import bar, log
from entityrank.data.example import Example
from entityrank.errors import InputError
from entityrank.neural.batches import ReaderBatch, plan_epoch
from entityrank.neural.dataset import Dataset, ReaderVocabulary
from entityrank.neural.model import Check, ReaderModel, choose_device
from entityrank.neural.readers import NETWORKS
from entityrank.neural.settings import SPAN_READERS, ReaderSettings
from entityrank.neural.training.cache import encoded
from entityrank.neural.training.checkpoint import Position, TrainingState
from entityrank.neural.training.excerpts import excerpts
from entityrank.neural.training.initialisation import check_source, initialise
from entityrank.neural.training.validation import hold_out

_MAY_CHANGE_ON_RESUMING = ("epochs", "patience", "check_every")


def train_reader(
    examples: Iterable[Example],
    settings: ReaderSettings,
    *,
    valid: Iterable[Example] | None = None,
    device: str = "auto",
    max_minutes: float | None = None,
    cpu_minutes: float | None = None,
    checkpoint: Path | None = None,
    cache_key: str | None = None,
) -> ReaderModel:
    """The reader at its best check. A `checkpoint` is written at every check, and resumed if it exists.

    `max_minutes` counts from this call, reading included. At least one batch is learnt.
    `cpu_minutes` counts training and checks, those before the checkpoint too.
    `cache_key` stands for `examples` in the cache of encoded questions.
    """
    started, place = time.monotonic(), choose_device(device)
    for minutes in max_minutes, cpu_minutes:
        if minutes is not None and not minutes > 0:
            raise InputError(f"the most minutes must be above 0, not {minutes}")
    with _own_torch_state(place):
        state = _resume(checkpoint, settings, place) if checkpoint and checkpoint.exists() else None
        if state is None:
            check_source(settings.embeddings)
        for given, validation in _splits(examples, valid, settings, cache_key):
            training = given.where(given.is_answerable)
            data = training.fingerprint() + validation.fingerprint()
            if state is None or state.position.data == data:
                break
        else:
            raise InputError(
                f"{checkpoint} was trained on other questions; give the same ones, or start afresh"
            )
        _report_unanswerable(given, training, settings)
        state = state or TrainingState(_new_model(training, settings), Position(data), place)
        log.info(
            "Training %s on %s, with %s questions and %s for validation",
            *(settings.reader, place, f"{len(training):,}", f"{len(validation):,}"),
        )
        clock = _Clock(state.best.curve, started, max_minutes or math.inf, cpu_minutes or math.inf)
        for check in _checks(state, training, validation, clock):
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
    examples: Iterable[Example],
    valid: Iterable[Example] | None,
    settings: ReaderSettings,
    cache_key: str | None,
) -> Iterable[tuple[Dataset, Dataset]]:
    """The training and validation questions; then any other split that a checkpoint may have used."""
    if valid is None:
        return hold_out(encoded(examples, settings, cache_key), settings.validation_fraction, settings.seed)
    if not (validation := encoded(valid, settings)).is_answerable.any():
        raise InputError(f"no validation question has an answer {_where_answers_are(settings)}")
    return [(encoded(examples, settings, cache_key), validation)]


def _where_answers_are(settings: ReaderSettings) -> str:
    if settings.reader in SPAN_READERS:
        return "among the words of its passage"
    return "among the candidates that its passage mentions"


def _report_unanswerable(given: Dataset, training: Dataset, settings: ReaderSettings) -> None:
    where = _where_answers_are(settings)
    if not training:
        raise InputError(f"no question has an answer {where}, so there is nothing to learn")
    if left_out := len(given) - len(training):
        is_misfit = left_out > len(training) and settings.reader not in SPAN_READERS
        remedy = "; for plain questions, train a span reader such as bidaf" if is_misfit else ""
        log.warning("Leaving out %s questions with no answer %s%s", f"{left_out:,}", where, remedy)


def _new_model(training: Dataset, settings: ReaderSettings) -> ReaderModel:
    vocabulary = ReaderVocabulary.of(training, settings.vocabulary_size, settings.unknown_words)
    torch.manual_seed(settings.seed)
    network = NETWORKS[settings.reader](len(vocabulary), settings)
    initialise(network, settings, vocabulary.words)
    return ReaderModel(settings, vocabulary, network)


def _resume(checkpoint: Path, settings: ReaderSettings, device: torch.device) -> TrainingState:
    state = TrainingState.read(checkpoint, device)
    for name, stored in asdict(state.best.settings).items():
        if name not in state.stated_settings:
            settings = replace(settings, **{name: stored})
        elif stored != getattr(settings, name) and name not in _MAY_CHANGE_ON_RESUMING:
            raise InputError(
                f"{checkpoint} was trained with {name} {stored!r}, not {getattr(settings, name)!r}; "
                "give the same settings, or start afresh"
            )
    state.best = replace(state.best, settings=settings)
    log.info("Resuming from %s, after %s questions", checkpoint, f"{state.position.questions:,}")
    return state


class _Clock:
    """Minutes on the clock and of the processor. Both go on from the last check of `curve`."""

    def __init__(self, curve: list[Check], started: float, max_minutes: float, cpu_minutes: float) -> None:
        minutes, used = (curve[-1].minutes, curve[-1].cpu_minutes or 0.0) if curve else (0.0, 0.0)
        self._zero, self._deadline = started - 60 * minutes, started + 60 * max_minutes
        self._cpu_zero, self._cpu_budget = time.process_time() - 60 * used, cpu_minutes
        self.was_spent = used >= cpu_minutes

    def minutes(self) -> float:
        return (time.monotonic() - self._zero) / 60

    def cpu_minutes(self) -> float:
        return (time.process_time() - self._cpu_zero) / 60

    def is_up(self) -> bool:
        return time.monotonic() >= self._deadline or self.cpu_minutes() >= self._cpu_budget


def _checks(state: TrainingState, training: Dataset, validation: Dataset, clock: _Clock) -> Iterator[Check]:
    """Train, pausing every `check_every` questions, or every epoch if that is sooner, and at the end."""
    if clock.was_spent:
        return
    settings, position = state.best.settings, state.position
    held_out = state.averaged.batches(validation) if validation else None
    interval, loss, checked = min(settings.check_every, len(training)), 0.0, position.questions
    for batch, is_final in _remaining_batches(state, training):
        before = position.questions
        loss += state.step(batch)  # stays on the device until a check
        is_last = is_final or clock.is_up()
        if is_last or position.questions // interval > before // interval:
            mean_loss = float(loss) / (position.questions - checked)
            if not math.isfinite(mean_loss):
                raise InputError("training diverged, since its loss is not a number; lower the learning rate")
            accuracy = state.averaged.accuracy(held_out) if held_out else None
            yield Check(clock.minutes(), position.questions, mean_loss, accuracy, clock.cpu_minutes())
            loss, checked = 0.0, position.questions
        if is_last:
            return


def _remaining_batches(state: TrainingState, training: Dataset) -> Iterator[tuple[ReaderBatch, bool]]:
    """Each batch, and whether it is the last of the last epoch."""
    settings, position = state.best.settings, state.position
    whole = state.averaged.batches(training)
    cut = whole
    if position.epoch < settings.excerpt_epochs:
        cut = state.averaged.batches(excerpts(training, settings.excerpt_sentences))
    while position.epoch < settings.epochs:
        batches = cut if position.epoch < settings.excerpt_epochs else whole
        random = np.random.default_rng([settings.seed, position.epoch])
        plans = plan_epoch(batches.dataset, settings.batch_size, random)
        with bar(f"Epoch {position.epoch + 1}", len(plans)) as advance:
            advance(position.batch)
            for batch in batches.of(plans[position.batch :]):
                if position.checks_since_best >= settings.patience:
                    log.info("Stopping early: the last %d checks were no better", settings.patience)
                    return
                yield batch, (position.epoch + 1, position.batch + 1) == (settings.epochs, len(plans))
                advance(1)
        position.epoch, position.batch = position.epoch + 1, 0


def _describe(check: Check) -> str:
    accuracy = "" if check.accuracy is None else f", validation accuracy {check.accuracy:.1%}"
    return f"{check.minutes:.1f} min, {check.questions:,} questions: loss {check.loss:.3f}{accuracy}"
