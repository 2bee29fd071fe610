"""Averages an adapter with one that was trained on from it: `python -m training.average OLD NEW OUT`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer
from safetensors.torch import load_file, save_file

from kgbuilder.extract.encoder.adapter import HEADS_FILE, LORA_FILE


def main(
    old: Path, new: Path, out: Path, share: Annotated[float, typer.Option(help="Of NEW.")] = 0.6
) -> None:
    shutil.copytree(new, out)
    for file in (LORA_FILE, HEADS_FILE):
        before, after = load_file(old / file), load_file(new / file)
        mean = {name: before[name].float().lerp(after[name].float(), share).half() for name in after}
        save_file(mean, out / file)


if __name__ == "__main__":
    typer.run(main)
