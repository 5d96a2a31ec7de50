"""From files to clauses with their places, and from tables to rows. Nothing here needs a model or DSPy."""
