"""English, with no model.

`lexicon`, `nouns` and `signs` hold the words, and `names` the key by which names are compared. `grammar` reads one
sentence, and `reader` a text or a question. `concerns` finds what outside a proof may change it.
`wording` turns formulas back into English.
"""
