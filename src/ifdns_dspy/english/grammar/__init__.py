"""The grammar of one sentence: from tagged words, through phrases and statements, to a rule or a fact."""
