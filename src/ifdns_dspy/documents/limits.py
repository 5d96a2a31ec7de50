"""Sizes past which input to a program is refused. The logic core states its own."""

MAX_PASSAGE_CHARACTERS = 200_000
MAX_PASSAGE_BYTES = 4 * MAX_PASSAGE_CHARACTERS
MAX_QUESTION_CHARACTERS = 10_000
MAX_SENTENCES = 2_000
MAX_OPTIONS = 26
