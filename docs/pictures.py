"""Draws the guides' pictures again, by running their code: `make pictures`."""

import os
import re
import shutil
import tempfile
from pathlib import Path

docs = Path(__file__).resolve().parent
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for page in docs.glob("*.md"):
        text = page.read_text("utf-8")
        code = "\n".join(re.findall(r"^```python\n(.*?)^```$", text, re.DOTALL | re.MULTILINE))
        if "savefig" in code:
            exec(code, {})
    for picture in Path().glob("*.png"):
        shutil.copy(picture, docs / "images")
    os.chdir(docs)
