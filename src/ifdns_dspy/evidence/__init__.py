"""What an answer is made of, as plain values that need no DSPy."""
