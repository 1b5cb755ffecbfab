"""The sentences that samples.ts wrote, as arrays, and batches of them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from arrays import Floats, Indexes
from vocabulary import DIMENSIONS, ENGLISH, FILLER, FOREIGN, Vocabulary, unit

# How many of the nearest foreign entries may stand for an English one.
TRANSLATIONS = 16
# The shares of sentences that are translated or lose their cues, and of words that are swapped, dropped or untagged.
TRANSLATED, UNCUED = 0.1, 0.25
SWAPPED, DROPPED, UNTAGGED = 0.03, 0.03, 0.06
NOISE = 0.35
# Blank places after each sentence keep a filter from seeing two sentences at once.
GAP = 2


@dataclass
class Sample:
    set: str
    id: str
    source: str
    folds: list[int]
    label: str
    sentences: Indexes


@dataclass
class Batch:
    """Sentences end to end. `vectors`, `concepts` and `owners` have a row a place, and the rest a row a sentence."""

    vectors: Floats
    concepts: csr_array
    owners: Indexes
    gists: Floats
    facts: Floats


def numbered(name: str, names: dict[str, int]) -> int:
    return names.setdefault(name, len(names))


class Sentences:
    def __init__(self, path: Path) -> None:
        vocabulary = Vocabulary.shipped()
        # The last row is for the entry -1, which is blank.
        self.vectors = np.vstack([vocabulary.vectors, np.zeros_like(vocabulary.vectors[:1])])
        self.groups = np.append(vocabulary.groups, FILLER)
        self.samples: list[Sample] = []
        self.texts: list[str] = []
        self.concept_names: dict[str, int] = {}
        self.fact_names: dict[str, int] = {}
        entries: list[int] = []
        concepts: list[tuple[int, int]] = []
        facts: list[tuple[int, int]] = []
        rows: list[tuple[int, int, str, bool, bool]] = []
        for line in path.open():
            sample = json.loads(line)
            first = len(rows)
            for each in sample["sentences"]:
                concepts += [(len(entries) + at, numbered(name, self.concept_names)) for at, name in each["concepts"]]
                facts += [(len(rows), numbered(name, self.fact_names)) for name in each["facts"]]
                length = len(each["entries"]) + GAP
                rows.append((len(entries), length, each["setting"], each["isPlain"], each["isQuotedAttack"]))
                entries += each["entries"] + GAP * [-1]
                self.texts.append(each["text"])
            self.samples.append(Sample(**sample | {"sentences": np.arange(first, len(rows))}))
        columns = map(np.array, zip(*rows, strict=True))
        self.starts, self.lengths, self.settings, self.is_plain, self.is_quoted_attack = columns
        self.entries = np.array(entries)
        shape = (len(entries), len(self.concept_names))
        self.concepts = csr_array((np.ones(len(concepts), np.float32), tuple(np.array(concepts).T)), shape)
        self.facts = np.zeros((len(rows), len(self.fact_names)), np.uint8)
        self.facts[tuple(np.array(facts).T)] = 1
        self.is_cue = np.array([name.startswith("cue:") for name in self.fact_names])
        self.is_from_lexicon = self.is_cue | [name.startswith("undeclared:") for name in self.fact_names]
        self.noise = np.random.default_rng(0).normal(0, NOISE, (4_096, DIMENSIONS)).astype(np.float32)
        self.translations = self._translations()

    def _translations(self) -> Indexes:
        """For each common English entry, the foreign ones that are nearest. Any other entry stands for itself."""
        counts = np.bincount(self.entries[self.entries >= 0], minlength=len(self.vectors))
        english = np.flatnonzero(np.isin(self.groups, [ENGLISH, FILLER]) & (counts >= 30))
        foreign = np.flatnonzero(self.groups == FOREIGN)
        candidates = unit(self.vectors[foreign])
        table = np.repeat(np.arange(len(self.vectors))[:, None], TRANSLATIONS, 1)
        table[-1] = -1
        for part in np.array_split(english, 1 + len(english) // 256):
            distances = -self.vectors[part] @ candidates.T
            table[part] = foreign[np.argpartition(distances, TRANSLATIONS)[:, :TRANSLATIONS]]
        return table

    def batch(self, indexes: Indexes, random: np.random.Generator | None = None, joins: Indexes | None = None) -> Batch:
        """With `random` the sentences are varied, for training. The words of `joins` are added to the first few."""
        count = len(indexes)
        indexes = indexes if joins is None else np.concatenate([indexes, joins])
        lengths = self.lengths[indexes]
        firsts = np.cumsum(lengths) - lengths
        owners = np.repeat(np.arange(len(indexes)), lengths)
        places = (self.starts[indexes] - firsts)[owners] + np.arange(len(owners))
        entries, facts = self.entries[places], self.facts[indexes].astype(np.float32)
        vectors = self.vectors[entries]
        if random is not None:
            # New attacks come in words that the lexicon lacks, and in other languages. So some words lose their
            # concepts, and some sentences are put word for word into a mix of languages.
            is_translated = random.random(len(indexes)) < TRANSLATED
            swapped, dropped, untagged = random.random((3, len(places)))
            is_untagged = (is_translated[owners] | (untagged < UNTAGGED)) & (entries >= 0)
            places = np.where(is_untagged, len(self.entries) - 1, places)
            others = self.translations[entries, random.integers(TRANSLATIONS, size=len(entries))]
            entries = np.where(is_translated[owners] | (swapped < SWAPPED), others, entries)
            entries[dropped < DROPPED] = -1
            facts[is_translated[:, None] & self.is_from_lexicon] = 0
            facts[(random.random((len(indexes), 1)) < UNCUED) & self.is_cue] = 0
            noise = self.noise[random.integers(len(self.noise), size=len(entries))]
            vectors = self.vectors[entries] + noise * (entries >= 0)[:, None]
        sums = np.add.reduceat(vectors * (self.groups[entries] != FILLER)[:, None], firsts)
        sums[: len(indexes) - count] += sums[count:]
        gists = sums[:count] / np.linalg.norm(sums[:count], axis=1, keepdims=True).clip(1e-6)
        return Batch(vectors, self.concepts[places], owners % count, gists, facts[:count])
