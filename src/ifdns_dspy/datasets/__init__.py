"""Benchmarks and users' own files as `dspy.Example`s.

An example has the inputs `context`, `question`, `options`, `semantics` and `answer_kind`, and `id` and `answer`.
Where the data has them it also has `depth`, `kind`, `formulas` (from each sentence and the claim to its formula), and
`follow_up` (the question to ask when the answer is unknown).
"""

from ifdns_dspy.datasets.catalogue import DATASETS
from ifdns_dspy.datasets.load import load_dataset
from ifdns_dspy.datasets.sampling import balanced_sample, passage_id, random_sample, split_by_passage

__all__ = ["DATASETS", "balanced_sample", "load_dataset", "passage_id", "random_sample", "split_by_passage"]
