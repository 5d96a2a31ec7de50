"""The methods' names on the command line and in program files, with their classes. This module needs no DSPy."""

ANSWERERS = {"direct": "Direct", "cot": "CoT", "cot-sc": "CoTSC"}
METHODS = {"checked": "CheckedIFDNS", "ifdns": "IFDNS", "lot": "LoT", "logic-lm": "LogicLM", **ANSWERERS}
