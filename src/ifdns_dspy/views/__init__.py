"""An `Answer` for people: terminal text, a fragment for Jupyter, and a page. Nothing here imports DSPy."""

from ifdns_dspy.views.html import html_fragment, html_page
from ifdns_dspy.views.text import terminal_text

__all__ = ["html_fragment", "html_page", "terminal_text"]
