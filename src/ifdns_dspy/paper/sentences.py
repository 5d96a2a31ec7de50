"""A context as the list of sentences that the stages count and reorder."""

from ifdns_dspy.documents.sentences import split_sentences


def sentences_of(context: str) -> list[str]:
    return [sentence.text for sentence in split_sentences(context)]
