"""The pretrained encoder that the scorer learns from.

It is paraphrase-multilingual-MiniLM-L12-v2, by Nils Reimers and Iryna Gurevych (Apache-2.0).
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from arrays import Floats

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 512


class Teacher:
    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(NAME)
        self.model = AutoModel.from_pretrained(NAME).eval()
        self.ids: dict[str, int] = self.tokenizer.get_vocab()
        self.input_vectors: Floats = self.model.get_input_embeddings().weight.detach().numpy()

    def ids_of(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def encode(self, texts: Sequence[Sequence[int]]) -> Floats:
        """One vector for each list of token ids. Texts of one length go together, so that none needs padding."""
        start, end = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        by_length = defaultdict(list)
        for index, ids in enumerate(texts):
            by_length[len(ids)].append(index)
        vectors = np.zeros((len(texts), self.input_vectors.shape[1]), np.float32)
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
            for indexes in by_length.values():
                for first in range(0, len(indexes), BATCH):
                    batch = indexes[first : first + BATCH]
                    states = self.model(torch.tensor([[start, *texts[index], end] for index in batch]))[0]
                    vectors[batch] = states.float().mean(1).numpy()
        return vectors
