"""From an HTML file to blocks, without what surrounds the page's own text."""

import codecs
import re
from collections.abc import Mapping

from ifdns_dspy.documents.blocks import Block
from ifdns_dspy.documents.html import Page
from ifdns_dspy.errors import InputError

_CHARSET = re.compile(rb"<meta[^<>]*charset=[\"']?([\w-]+)", re.I)
_STRUCK_CLASS = re.compile(r"\.([\w-]+)\s*(?:,|$)")
_SURROUNDINGS = ("navigation", "contentinfo", "search", "dialog")
_CONTENT = {"main", "article", "section", "blockquote"}


def webpage_blocks(data: bytes) -> list[Block]:
    html = _decode(data).replace("\r\n", "\n").replace("\r", "\n")
    page = _WebPage(_struck_classes(html))
    page.read_html(html)
    return page.finish()


def _decode(data: bytes) -> str:
    declared = _CHARSET.search(data[:4096])
    encoding = declared[1].decode().lower() if declared and not data.startswith(codecs.BOM_UTF8) else "utf-8"
    try:
        # The HTML standard reads this name as Windows' superset of it.
        return data.decode("cp1252" if encoding == "iso-8859-1" else encoding).removeprefix("\ufeff")
    except (UnicodeDecodeError, LookupError) as error:
        raise InputError(f"it is not {encoding} text; save it as UTF-8") from error


def _struck_classes(html: str) -> set[str]:
    """The classes that the page's own style sheets strike out, as in an export from Google Docs."""
    rules = (rule.rpartition("{") for rule in html.split("}") if "line-through" in rule)
    return {
        name
        for selectors, _, style in rules
        if "line-through" in style and "<" not in style
        for name in _STRUCK_CLASS.findall(selectors[-500:])
    }


class _WebPage(Page):
    def __init__(self, struck_classes: set[str]) -> None:
        super().__init__()
        self._struck_classes = struck_classes

    def start(self, tag: str, attributes: Mapping[str, str] | None = None) -> None:
        attributes = attributes or {}
        is_struck = not self._struck_classes.isdisjoint(attributes.get("class", "").split())
        is_footer = tag == "footer" and _CONTENT.isdisjoint(self.open_tags())
        is_running = attributes.get("title") in ("header", "footer") and tag == "div"  # as LibreOffice marks them
        if is_struck or is_footer or is_running or attributes.get("role") in _SURROUNDINGS:
            attributes = {"hidden": ""}
        super().start(tag, attributes)

    def write(self, text: str) -> None:
        tags = self.open_tags()
        is_banner = "header" in tags and _CONTENT.isdisjoint(tags) and "h1" not in tags
        if not is_banner:
            super().write(text if "pre" in tags else text.replace("\n", " "))
