import re
from pathlib import Path

from tests.conftest import ROOT


def test_the_python_page_runs_as_one_script(capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    exec("\n".join(examples), {})
    assert capsys.readouterr().out == "Mira Talven WORKED_FOR 1991/ talven\n"
    assert Path("graph.ttl").exists()
