import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_lead_somewhere(page):
    for name, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if section:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert section in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
            ]


def test_the_settings_page_is_up_to_date(tmp_path):
    subprocess.run(
        [sys.executable, ROOT / "scripts/settings_page.py", tmp_path / "page"], check=True
    )
    assert (tmp_path / "page").read_text("utf-8") == (ROOT / "docs/settings.md").read_text("utf-8")


@pytest.mark.slow
def test_the_python_examples_run(tmp_path):
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL
    )
    said = subprocess.check_output(
        [sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, text=True
    )
    assert said.startswith("1.0\n") and "beats chance" in said
