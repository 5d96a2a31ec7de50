"""Running a program over examples with `dspy.Evaluate`, writing each result as it arrives."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import dspy
from dspy.clients.base_lm import GLOBAL_HISTORY
from dspy.lm15 import Response
from dspy.utils.callback import BaseCallback
from tqdm import tqdm

from ifdns_dspy.errors import InputError, ModelError
from ifdns_dspy.evaluation.folder import Manifest, Results, Row, Shard, open_shard, read_rows
from ifdns_dspy.evaluation.metrics import accuracy
from ifdns_dspy.evaluation.tally import Tally
from ifdns_dspy.models.kinds import is_embedded
from ifdns_dspy.models.replies import ReplyLimitError, is_cut
from ifdns_dspy.models.usage import metered
from ifdns_dspy.pipeline.program import BrokenProgramError
from ifdns_dspy.pipeline.result import Result

_BATCH = 1_000  # `dspy.Evaluate` takes time quadratic in the size of its devset.
_FAULTS_IN_A_ROW = 3


@dataclass(frozen=True)
class Budget:
    """Limits on a shard as a whole, resumed parts included. Questions under way when one is reached still finish."""

    tokens: int | None = None
    cost: float | None = None

    def exceeded(self, tally: Tally) -> str | None:
        """Why the run must stop, if it must."""
        if self.tokens is not None and tally.tokens >= self.tokens:
            return f"{tally.tokens:,} tokens reach --max-tokens; run again with a higher limit to resume"
        if self.cost is None:
            return None
        cost = tally.usage["cost"]
        if not cost and tally.usage["calls"] > tally.usage["cached_calls"]:
            return "no price is known for this model, so --max-cost cannot be kept; use --max-tokens"
        if cost >= self.cost:
            return f"${cost:.4f} reaches --max-cost; run again with a higher limit to resume"
        return None


@dataclass(frozen=True)
class Evaluation:
    tally: Tally
    total: int  # the questions of this shard
    stopped: str | None  # why some were not asked
    last_error: str | None

    @property
    def accuracy(self) -> float:
        """The share of right answers among the questions asked."""
        return self.tally.correct / self.tally.n if self.tally.n else 0.0


def run_shard(
    program: Callable[..., dspy.Prediction],
    examples: Sequence[dspy.Example],
    folder: Path,
    manifest: Manifest,
    *,
    shard: Shard | None = None,
    threads: int = 1,
    budget: Budget | None = None,
) -> Evaluation:
    """Ask the shard's questions that `folder` has no answer to yet. A broken set-up or a full disk raises."""
    shard, budget = shard or Shard(), budget or Budget()
    mine = range(shard.number - 1, len(examples), shard.parts)
    with open_shard(folder, manifest, shard) as results:
        tally, done = Tally(), set()
        for row in read_rows(folder / shard.file_name):
            tally.add(row)
            done.add(row["index"])
        with tqdm(total=len(mine), initial=tally.n, desc=manifest.about["label"], unit="question", disable=None) as bar:
            worker = _Worker(program, examples, results, tally, budget, bar)
            worker.run([index for index in mine if index not in done], threads)
    stopped = budget.exceeded(tally) if tally.n < len(mine) else None
    return Evaluation(tally, len(mine), stopped, worker.last_error)


class _Worker:
    """The program as `dspy.Evaluate` sees it. It records each question and keeps nothing but the counts."""

    def __init__(
        self,
        program: Callable[..., dspy.Prediction],
        examples: Sequence[dspy.Example],
        results: Results,
        tally: Tally,
        budget: Budget,
        bar: tqdm,
    ) -> None:
        self.program, self.examples, self.results = program, examples, results
        self.tally, self.budget, self.bar = tally, budget, bar
        self.lock = threading.Lock()
        self.fatal: Exception | None = None
        self.last_error: str | None = None
        self.has_answered = False
        self.faults_in_a_row = 0

    def run(self, indexes: list[int], threads: int) -> None:
        for start in range(0, len(indexes), _BATCH):
            devset = [dspy.Example(index=index).with_inputs("index") for index in indexes[start : start + _BATCH]]
            run = dspy.Evaluate(devset=devset, metric=lambda _, row: row.correct, num_threads=threads, timeout=0)
            with _quietly(), dspy.context(max_history_size=0, max_trace_size=0):
                run(self)  # pyright: ignore[reportArgumentType]
            if self.fatal:
                raise self.fatal
            # DSPy would keep every prompt and reply in memory twice over. Its disk cache still has them.
            GLOBAL_HISTORY.clear()
            dspy.cache.reset_memory_cache()

    def __call__(self, index: int) -> dspy.Prediction:
        if self.fatal or self.budget.exceeded(self.tally):
            return dspy.Prediction(correct=False)
        try:
            row = self.ask(index)
            self.results.append(row)
        except Exception as error:  # `dspy.Evaluate` would log it and go on; `run` raises it instead.
            self.fatal = self.fatal or error
            return dspy.Prediction(correct=False)
        with self.lock:
            self.tally.add(row)
            self.last_error = row["error"] or self.last_error
            accuracy_so_far = f"{self.tally.correct / self.tally.n:.1%}"
            self.bar.set_postfix(accuracy=accuracy_so_far, failed=self.tally.failed, refresh=False)
            self.bar.update()
        return dspy.Prediction(correct=row["correct"])

    def ask(self, index: int) -> Row:
        example, started = self.examples[index], time.perf_counter()
        result, error = self.persist(example)
        with self.lock:
            self.faults_in_a_row = self.faults_in_a_row + 1 if error and not _is_passing(error) else 0
            if error and self.faults_in_a_row >= _FAULTS_IN_A_ROW:
                raise error
        return {
            "id": example.id,
            "index": index,
            "label": example.answer,
            "correct": accuracy(example, result),
            "error": None if error is None else str(error) or type(error).__name__,
            "seconds": round(time.perf_counter() - started, 3),
            "depth": example.get("depth"),
            "kind": example.get("kind"),
            **example.inputs(),
            **result.as_json(),
        }

    def persist(self, example: dspy.Example) -> tuple[Result, Exception | None]:
        """DSPy retries each call with back-off. This asks again after a longer bad patch, or a reply cut short."""
        result, error = self.attempt(example)
        if error:
            wasted = result.usage["cost"]
            result, error = self.attempt(example)
            result.usage["cost"] += wasted
        return result, error

    def attempt(self, example: dspy.Example) -> tuple[Result, Exception | None]:
        """A lasting fault before any answer is a broken set-up; later it may be one question's, such as a refusal."""
        watch = _CutWatch()
        with metered() as usage, dspy.context(callbacks=[*dspy.settings.callbacks, watch]):
            try:
                result = cast(Result, self.program(**example.inputs()))
            except Exception as error:
                if not self.has_answered and not _is_passing(error):
                    raise
                return Result.of(None, usage=usage), error
        self.has_answered = True
        if watch.saw_cut and result.answer is None and not is_embedded(dspy.settings.lm):  # It would repeat itself.
            return result, ReplyLimitError("the model")
        return result, None


class _CutWatch(BaseCallback):
    """Tells a question that failed for cut-off replies, which a resumed run asks again, from one with no answer."""

    saw_cut = False

    def on_lm_end(self, call_id: str, outputs: Any, exception: BaseException | None = None) -> None:
        self.saw_cut = self.saw_cut or (isinstance(outputs, Response) and is_cut(outputs))


@contextmanager
def _quietly() -> Iterator[None]:
    """Without DSPy's messages on scores and cut replies: the progress bar and the rows say it all."""
    with ExitStack() as restore:
        for logger in map(logging.getLogger, ("dspy.evaluate.evaluate", "dspy.utils.parallelizer", "dspy.clients.lm")):
            restore.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        yield


def _is_passing(error: Exception) -> bool:
    """Whether the next question may well go right."""
    if isinstance(error, ModelError):
        return error.transient
    return isinstance(error, InputError) and not isinstance(error, BrokenProgramError)
