"""Theories with types, totals, dates or exceptions: checked, lowered to plain rules, and worked out or sent to z3."""
