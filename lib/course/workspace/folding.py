"""Save a chapter's bookkeeping cells folded, so that a look at one leaves no diff."""

import re
from pathlib import Path
from typing import Any

from lib.course.layout import is_chapter

VIEW = r"(?: jupyter=\{[^}\n]*\})?"
HIDDEN = re.compile(rf'^# %%{VIEW} (tags=\["remove-(?:cell|input)"\]){VIEW}$', re.M)


def refold(model: dict[str, Any], path: str, **_: Any) -> None:
    """Jupyter's ``pre_save_hook``, which gets the text that Jupytext has written."""
    if is_chapter(Path(path)) and model.get("format") == "text":
        folded = r'# %% jupyter={"source_hidden": true} \1'
        model["content"] = HIDDEN.sub(folded, model["content"])
