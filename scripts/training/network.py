"""The network of worker/analysis/scorer/network.ts."""

import base64

import numpy as np
import torch
from torch import Tensor, nn

from arrays import Floats, Indexes
from sentences import Batch, Sentences
from vocabulary import DIMENSIONS

FILTERS, HIDDEN, WINDOW = 128, 48, 3
# While it learns, a concept has a short vector of its own, as a word does.
CONCEPT_DIMENSIONS = 32
DROPOUT = 0.25
# A gist has length one, and this brings its numbers to the size of the other inputs.
GIST_SCALE = 4
SCORED_AT_ONCE = 256


def stored_matrix(weights: Tensor) -> dict[str, object]:
    matrix = weights.detach().numpy()
    step = float(f"{np.abs(matrix).max() / 126:.4g}")
    return {"step": step, "bytes": base64.b64encode(np.round(matrix / step).astype(np.int8).tobytes()).decode()}


class Network(nn.Module):
    def __init__(self, data: Sentences, intents: list[str]) -> None:
        super().__init__()
        self.names = {"concepts": list(data.concept_names), "facts": list(data.fact_names), "intents": intents}
        self.concepts = nn.Parameter(0.7 * torch.randn(len(data.concept_names), CONCEPT_DIMENSIONS))
        self.filters = nn.Parameter(0.03 * torch.randn(DIMENSIONS + CONCEPT_DIMENSIONS, WINDOW * FILTERS))
        self.filter_bias = nn.Parameter(torch.zeros(FILTERS))
        self.dropout = nn.Dropout(DROPOUT)
        self.hidden = nn.Linear(FILTERS + DIMENSIONS + len(data.fact_names), HIDDEN)
        self.output = nn.Linear(HIDDEN, 1 + len(intents), bias=False)

    def forward(self, batch: Batch) -> Tensor:
        """For each sentence, the log-odds of an attack and then of each intent."""
        tagged = torch.from_numpy(batch.concepts.toarray()) @ self.concepts
        places = torch.cat([torch.from_numpy(batch.vectors), tagged], 1)
        effects = (places @ self.filters).split(FILTERS, 1)
        sums = effects[0]
        for shift in range(1, WINDOW):
            sums = sums + effects[shift].roll(shift, 0)
        owners = torch.from_numpy(batch.owners)[:, None].expand(-1, FILTERS)
        peaks = torch.zeros(len(batch.facts), FILTERS).scatter_reduce(0, owners, sums, "amax")
        pooled = self.dropout((peaks + self.filter_bias).relu())
        state = torch.cat([pooled, GIST_SCALE * torch.from_numpy(batch.gists), torch.from_numpy(batch.facts)], 1)
        return self.output(self.hidden(state).relu())

    def scores(self, data: Sentences, indexes: Indexes) -> Floats:
        self.eval()
        with torch.inference_mode():
            parts = np.array_split(indexes, 1 + len(indexes) // SCORED_AT_ONCE)
            return np.concatenate([self(data.batch(part))[:, 0].numpy() for part in parts])

    def stored(self) -> dict[str, object]:
        """As `StoredNetwork`."""
        pooled, gist, facts = self.hidden.weight.T.tensor_split([FILTERS, FILTERS + DIMENSIONS])
        matrices = {
            "words": self.filters[:DIMENSIONS],
            "concepts": self.concepts @ self.filters[DIMENSIONS:],
            "filterBias": self.filter_bias,
            "pooled": pooled,
            "gist": GIST_SCALE * gist,
            "facts": facts,
            "hiddenBias": self.hidden.bias,
            "output": self.output.weight.T,
        }
        return {
            "names": self.names,
            "filters": FILTERS,
            "hidden": HIDDEN,
            "matrices": {name: stored_matrix(matrix) for name, matrix in matrices.items()},
        }
