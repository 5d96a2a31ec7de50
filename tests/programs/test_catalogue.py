import re

import pytest
from support import ROOT

from ifdns_dspy import signatures


@pytest.mark.parametrize(
    "page",
    sorted(set((ROOT / "signatures").glob("*.md")) - {ROOT / "signatures/README.md"}),
    ids=lambda page: page.stem,
)
def test_the_source_on_a_page_defines_its_signature_when_pasted(page):
    pasted = {}
    exec(re.search(r"## Source\n\n````python\n(.*?)````", page.read_text(encoding="utf-8"), re.S)[1], pasted)
    assert pasted[page.stem].dump_state() == getattr(signatures, page.stem).dump_state()
