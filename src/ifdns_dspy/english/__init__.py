"""One lexicon and one name key; the reader, from English to formulas; and wording, from formulas to English."""
