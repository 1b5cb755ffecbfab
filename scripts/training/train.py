"""Trains a network without each fold of the samples, and one on all of them.

Usage: train.py WORK_DIR
"""

import json
import sys
from pathlib import Path

import torch

from sentences import Sentences
from trainer import Trainer


def main(work: Path) -> None:
    # With one thread, sums are always made in the same order.
    torch.set_num_threads(1)
    data = Sentences(work / "samples.jsonl")
    trainer = Trainer(data)
    for fold in [*sorted({fold for sample in data.samples for fold in sample.folds}), None]:
        name = "all" if fold is None else f"without-fold-{fold}"
        (work / f"{name}.json").write_text(json.dumps(trainer.train(fold).stored()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
