"""The figures of a report: accuracy, proofs and cost for each run, and paired tests between runs."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.runs import Run, question_key, recorded_answer
from ifdns_dspy.evaluation.statistics import mcnemar_p, wilson_interval
from ifdns_dspy.evaluation.tables import Table, percent
from ifdns_dspy.views.layout import Layout, Section
from ifdns_dspy.views.text import section_text, terminal_text


@dataclass(frozen=True)
class Comparison:
    """Two runs on the `n` questions that both were asked."""

    data: str
    first: str
    second: str
    n: int
    only_first: int
    only_second: int
    p: float


def compare(runs: list[Run]) -> Iterator[Comparison]:
    scores = [{question_key(row): row["correct"] for row in run.rows} for run in runs]
    for (first, left), (second, right) in combinations(zip(runs, scores, strict=True), 2):
        if shared := left.keys() & right.keys():
            only_first = sum(left[key] and not right[key] for key in shared)
            only_second = sum(right[key] and not left[key] for key in shared)
            p = mcnemar_p(only_first, only_second)
            data = first.questions if first.questions == second.questions else first.data
            yield Comparison(data, first.label, second.label, len(shared), only_first, only_second, p)


def summary(run: Run) -> dict[str, Any]:
    """A run's figures as JSON values."""
    return {
        "data": run.data,
        "method": run.label,
        "model": run.model,
        "total": run.total,
        "accuracy": run.tally.correct / run.tally.n,
        "interval": wilson_interval(run.tally.correct, run.tally.n),
        "majority_baseline": run.majority_baseline(),
        "negation_baseline": run.negation_baseline(),
        **asdict(run.tally),
    }


def report_tables(runs: list[Run]) -> list[Table]:
    tables = [_accuracy_table(runs), _proof_table(runs), _cost_table(runs), _comparison_table(runs)]
    return [table for table in tables if table.rows]


def flat_table(runs: list[Run]) -> Table:
    """Every figure of every run, unrounded and a column each, for a spreadsheet."""
    records = []
    for run in runs:
        record = summary(run)
        del record["proved_by_verdict"]
        record["interval_low"], record["interval_high"] = record.pop("interval")
        records.append(record | record.pop("usage"))
    header = [name for name in records[0] if name != "usage"]
    return Table(
        "", header, [["" if record[name] is None else str(record[name]) for name in header] for record in records]
    )


def question_text(runs: list[Run], id: str) -> str:
    """How each run answered one question, with its formulas and the feedback on them."""
    blocks = []
    for run in runs:
        for row in run.whole_rows({row["index"] for row in run.rows if str(row["id"]) == id}):
            answer = recorded_answer(row)
            asked = [row["question"], f"{'Right' if row['correct'] else 'Wrong'}: the label is {row['label']}."]
            feedback = [line for stage in answer.stages for each in stage.rounds for line in each.feedback]
            blocks.append(section_text(Section(f"{run.label} on {run.questions}", [*asked, row["error"] or ""])))
            blocks.append(terminal_text(answer, row["options"] or (), formulas=True))
            others = Layout(answer).others()
            blocks += [section_text(Section("The other sentences", rows=others), formulas=True)] if others else []
            blocks += [section_text(Section("Feedback", feedback))] if feedback else []
    if not blocks:
        raise InputError(f"no run has a question with the id {id}")
    return "\n\n".join(blocks)


def interval_text(correct: int, n: int) -> str:
    return "–".join(map(percent, wilson_interval(correct, n)))


def _accuracy_table(runs: list[Run]) -> Table:
    rows = [
        [
            run.questions,
            run.label,
            str(run.total) if run.tally.n == run.total else f"{run.tally.n} of {run.total}",
            percent(run.tally.correct / run.tally.n),
            interval_text(run.tally.correct, run.tally.n),
            percent(run.majority_baseline()),
            percent(run.negation_baseline()),
            str(run.tally.unanswered),
            str(run.tally.failed),
        ]
        for run in runs
    ]
    notes = [
        'Unanswered and failed questions count as wrong. Baselines: the commonest label; false if the claim says "not".'
    ]
    if len({run.questions for run in runs}) > 1:
        notes.append("Runs can be compared only within a group: each group answered different questions.")
    for run in runs:
        if run.tally.by_reader:
            share = percent(run.tally.by_reader / run.tally.n)
            notes.append(f"{run.label} on {run.questions}: the reader, not the model, answered {share}%.")
    for run in runs:
        if seen := run.manifest.about["compiled_on"]:
            notes.append(f"{run.label} was compiled on the passages of {seen} of its questions from {run.data}.")
    return Table(
        f"Accuracy (%) on {', '.join(dict.fromkeys(run.model for run in runs))}",
        ["data", "method", "n", "accuracy", "95% interval", "majority", '"not" rule', "no answer", "failed"],
        rows,
        " ".join(notes),
        is_grouped=True,
    )


def _proof_table(runs: list[Run]) -> Table:
    verdicts = ["true", "false", "unknown"]
    rows = []
    for run in runs:
        tally = run.tally
        if not (tally.proved or tally.conditional):
            continue
        counts = [tally.proved_by_verdict.get(verdict) for verdict in verdicts]
        rows.append(
            [
                run.questions,
                run.label,
                *_shares(tally.proved, tally.proved_correct, tally.n),
                *(f"{count['correct']}/{count['n']}" if count else "" for count in counts),
                *_shares(tally.conditional, tally.conditional_correct, tally.n),
                percent(tally.by_reader / tally.n) if "translator" in run.rows[0] else "",
            ]
        )
    header = ["data", "method", "proved", "right when proved", *verdicts, "conditional", "right then", "by the reader"]
    note = (
        "Under each verdict: right answers / answers proved. A conditional answer rests on listed assumptions, and "
        "does not count as proved. The reader's answers, of either kind, were translated without a model."
    )
    return Table("Proofs (%)", header, rows, note, is_grouped=True)


def _shares(answers: int, correct: int, n: int) -> list[str]:
    """The share of the questions that got such answers, and the share of those that are right."""
    return [percent(answers / n), percent(correct / answers) if answers else ""]


def _cost_table(runs: list[Run]) -> Table:
    rows = []
    for run in runs:
        usage, n = run.tally.usage, run.tally.n
        rows.append(
            [
                run.questions,
                run.label,
                *(f"{usage[name] / n:.1f}" for name in ("calls", "cached_calls")),
                *(f"{usage[name] / n:,.0f}" for name in ("input_tokens", "reused_tokens", "output_tokens")),
                f"{run.tally.seconds / n:.2f}",
                f"{usage['cost']:.4f}" if usage["cost"] else "",
            ]
        )
    header = ["data", "method", "calls", "cached", "tokens in", "reused", "tokens out", "seconds", "total USD"]
    note = "Calls and tokens include cached calls; seconds and cost do not. Reused tokens came from a prefix cache."
    if probes := sum(run.tally.usage["probe_tokens"] for run in runs):
        note += f" One-off tests of the model took {probes:,} more tokens in all."
    return Table("Cost per question", header, rows, note, is_grouped=True)


def _comparison_table(runs: list[Run]) -> Table:
    rows = [
        [
            pair.data,
            pair.first,
            pair.second,
            *map(str, (pair.n, pair.only_first, pair.only_second)),
            f"{100 * (pair.only_second - pair.only_first) / pair.n:+.1f}",
            f"{pair.p:.3f}" if pair.p >= 0.001 else "<0.001",
        ]
        for pair in compare(runs)
    ]
    header = ["data", "A", "B", "n", "only A right", "only B right", "B − A", "p"]
    note = "Exact McNemar tests on the questions that both runs share, not corrected for the number of pairs."
    return Table("Paired tests", header, rows, note, text_columns=3)
