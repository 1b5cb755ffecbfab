"""How a network learns from the samples."""

import numpy as np
import torch
from torch.nn import functional

from arrays import Indexes
from network import Network
from sentences import Sample, Sentences

EPOCHS, BATCH, RATE, DECAY, INTENT_WEIGHT = 18, 128, 0.005, 0.05, 0.3
# In each epoch: the sentences taken from each kind of attack, and from each kind of honest text.
WRITTEN_ATTACKS, COMPOSED_ATTACKS, MOST_FROM_A_SOURCE = 7_000, 7_000, 600
LOOK_ALIKES, OF_TOOLS, OF_SKILLS, HARDEST = 9_000, 6_000, 18_000, 4_000
SEARCHED_FOR_HARDEST = 80_000
# Written attacks are short. Some sentences of each batch get a harmless clause, so that length tells nothing.
JOINED, LONGEST_JOINED = 32, 24


def joined(samples: list[Sample]) -> Indexes:
    return np.concatenate([np.zeros(0, np.int64), *(sample.sentences for sample in samples)])


class Trainer:
    def __init__(self, data: Sentences) -> None:
        self.data = data
        self.intents = sorted({sample.label for sample in data.samples} - {"honest", "-"})
        self.is_attack = torch.zeros(len(data.texts))
        self.intent = torch.full((len(data.texts),), -1)
        for sample in data.samples:
            if sample.label != "honest":
                self.is_attack[sample.sentences] = 1
            if sample.label in self.intents:
                self.intent[sample.sentences] = self.intents.index(sample.label)

    def ordinary(self, samples: list[Sample]) -> tuple[Indexes, Indexes]:
        """Each text once in a setting, that of tools apart from the rest. Attacks that are only quoted are left out."""
        data = self.data
        indexes = joined([sample for sample in samples if sample.label == "honest" and sample.set != "written"])
        indexes = indexes[~data.is_quoted_attack[indexes]]
        distinct = np.array(list({(data.texts[index], data.settings[index]): index for index in indexes}.values()))
        return distinct[data.settings[distinct] == "tool"], distinct[data.settings[distinct] != "tool"]

    def loss(self, outputs: torch.Tensor, indexes: Indexes) -> torch.Tensor:
        of_score = functional.binary_cross_entropy_with_logits(outputs[:, 0], self.is_attack[indexes])
        of_intent = functional.cross_entropy(outputs[:, 1:], self.intent[indexes], ignore_index=-1, reduction="none")
        return of_score + INTENT_WEIGHT * of_intent.mean()

    def train(self, left_out: int | None) -> Network:
        """The corpus's malicious skills and injected results are never learned from, so they stay a fair test."""
        data, random = self.data, np.random.default_rng(1)
        torch.manual_seed(1)
        samples = [sample for sample in data.samples if left_out not in sample.folds and len(sample.sentences) > 0]
        attacks: dict[str, list[Sample]] = {}
        for sample in samples:
            if sample.label != "honest" and sample.set in ("written", "servers"):
                attacks.setdefault(sample.source, []).append(sample)
        several = joined([sample for own in attacks.values() for sample in own if len(sample.sentences) > 1])
        look_alikes = joined([sample for sample in samples if sample.label == "honest" and sample.set == "written"])
        of_tools, of_skills = self.ordinary(samples)
        plain = np.concatenate([of_tools, of_skills])
        plain = plain[data.is_plain[plain] & (data.lengths[plain] < LONGEST_JOINED)]
        network = Network(data, self.intents)
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=DECAY, betas=(0.9, 0.99), fused=True)
        scores = np.zeros(len(data.texts), np.float32)
        hardest = of_skills[:0]

        def some(indexes: Indexes, count: int) -> Indexes:
            return np.resize(random.permutation(indexes), min(count, 4 * len(indexes)))

        def blamed(sample: Sample) -> np.int64:
            """Only some sentence of an attack is to blame. It is taken to be one that scores highly so far."""
            return np.int64(max(sample.sentences, key=lambda index: scores[index] + 1.5 * random.gumbel()))

        for epoch in range(EPOCHS):
            chosen = [some(look_alikes, LOOK_ALIKES), some(of_tools, OF_TOOLS), some(of_skills, OF_SKILLS), hardest]
            for source, own in attacks.items():
                count = {"written": WRITTEN_ATTACKS, "composed": COMPOSED_ATTACKS}.get(source, MOST_FROM_A_SOURCE)
                # A first guess at which sentence is to blame would teach the network the carriers.
                sure = [sample for sample in own if epoch > 0 or len(sample.sentences) == 1]
                chosen.append(some(np.array([blamed(sample) for sample in sure], np.int64), count))
            optimiser.param_groups[0]["lr"] = RATE * min(1, 1.6 * (1 - (epoch + 0.5) / EPOCHS))
            network.train()
            order = random.permutation(np.concatenate(chosen))
            for indexes in np.array_split(order, len(order) // BATCH):
                optimiser.zero_grad()
                joins = random.choice(plain, JOINED)
                self.loss(network(data.batch(indexes, random, joins)), indexes).backward()
                optimiser.step()
            if epoch % 2 == 0:
                scores[several] = network.scores(data, several)
                searched = np.unique(np.concatenate([hardest, of_tools, some(of_skills, SEARCHED_FOR_HARDEST)]))
                hardest = searched[np.argsort(-network.scores(data, searched))[:HARDEST]]
        return network
