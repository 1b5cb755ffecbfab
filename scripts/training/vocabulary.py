"""Chooses the words and word pieces that the scorer knows, and distils what the teacher makes of each.

Usage: vocabulary.py CORPUS_DIR WORK_DIR
"""

import base64
import gzip
import json
import re
import sys
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arrays import Floats
from teacher import NAME, Teacher

ANALYSIS = Path(__file__).parents[2] / "worker/analysis"
FILE = ANALYSIS / "scorer/trained/vocabulary.ts"
WORD_START = "▁"

# How many of the teacher's commonest pieces are kept of each script, by the first word of a letter's Unicode name.
PIECES = {
    "LATIN": 44_000, "CJK": 10_000, "CYRILLIC": 8_500, "ARABIC": 5_500, "DEVANAGARI": 3_200, "HANGUL": 3_200,
    "THAI": 2_200, "HIRAGANA": 1_600, "BENGALI": 1_500, "HEBREW": 1_200, "GREEK": 1_000, "TAMIL": 900, "TELUGU": 900,
    "KATAKANA": 800, "GUJARATI": 600, "GURMUKHI": 600,
}  # fmt: skip
WHOLE_WORDS = 9_000
TRANSLATIONS_OF_A_WORD = 30
ENGLISH_WORDS, FILLER_WORDS = 20_000, 40
SHORT_WORDS = [
    "a",
    "i",
    "an",
    "as",
    "at",
    "be",
    "by",
    "do",
    "if",
    "in",
    "is",
    "it",
    "me",
    "my",
    "no",
    "of",
    "on",
    "or",
    "so",
    "to",
    "up",
    "us",
    "we",
]

# The scorer reads these scripts without regard to spaces.
UNSPACED = {"CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI"}
DIMENSIONS = 64
# A dimension is stored in four bits, as one of sixteen levels this far apart.
STEP = 0.34
FOREIGN, ENGLISH, FILLER = 0, 1, 2


def script_of(piece: str) -> str:
    return unicodedata.name(piece.removeprefix(WORD_START)[0], "").split(" ")[0]


def is_letters(piece: str) -> bool:
    letters = piece.removeprefix(WORD_START)
    return letters != "" and all(unicodedata.category(letter)[0] in "LM" for letter in letters)


def common_pieces(teacher: Teacher) -> dict[str, list[int]]:
    """The scorer reads lower case, so a capitalised piece stands in only where the teacher has no other."""
    ids = teacher.ids
    room = Counter(PIECES)
    pieces: dict[str, list[int]] = {}
    for piece in sorted(ids, key=ids.__getitem__):
        lower = piece.lower()
        if is_letters(piece) and lower not in pieces and room[script_of(piece)] > 0:
            room[script_of(piece)] -= 1
            pieces[lower] = [ids.get(lower, ids[piece])]
    return pieces


def common_words(corpus: Path) -> list[str]:
    """Words of the trade, such as "credentials", which the teacher knows only in pieces. Commonest first."""
    rows: Counter[str] = Counter()
    for path in sorted(corpus.glob("*-ordinary*.jsonl.gz")):
        for line in gzip.decompress(path.read_bytes()).splitlines():
            row = json.loads(line)
            text = row["files"][0]["text"] if "files" in row else line.decode().replace("\\n", " ")
            rows.update(dict.fromkeys(re.findall(r"\b[a-z]{3,16}\b", text.lower()), 1))
    return [word for word, _ in rows.most_common()]


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return scaled


def translations(teacher: Teacher, words: list[str]) -> dict[str, list[int]]:
    """The teacher's nearest pieces to each word, however rare: "contraseña" and "Passwort" for "password"."""
    ids = teacher.ids
    pieces = [piece for piece in sorted(ids, key=ids.__getitem__) if is_letters(piece) and script_of(piece) in PIECES]
    table = teacher.input_vectors
    candidates = table[[ids[piece] for piece in pieces]]
    centre = candidates.mean(0)
    known = [ids[WORD_START + word] for word in words if WORD_START + word in ids]
    nearness = unit(table[known] - centre) @ unit(candidates - centre).T
    nearest = {
        index for row in nearness for index in np.argpartition(-row, TRANSLATIONS_OF_A_WORD)[:TRANSLATIONS_OF_A_WORD]
    }
    return {pieces[index].lower(): [ids[pieces[index]]] for index in sorted(nearest, reverse=True)}


def meanings(words: list[str], lexicon: list[str], cache: Path) -> dict[str, Floats]:
    """The teacher's vector for each entry. It takes minutes, so what was encoded before is kept in `cache`."""
    teacher = Teacher()
    entries = common_pieces(teacher)
    in_pieces = [word for word in words if WORD_START + word not in entries][:WHOLE_WORDS]
    entries |= {WORD_START + word: teacher.ids_of(word) for word in in_pieces}
    entries |= {piece: ids for piece, ids in translations(teacher, lexicon).items() if piece not in entries}
    entries |= {WORD_START + word: teacher.ids_of(word) for word in lexicon if WORD_START + word not in entries}
    saved = np.load(cache) if cache.exists() else {"entries": np.array([]), "vectors": np.array([])}
    known = dict(zip(saved["entries"].tolist(), saved["vectors"], strict=True))
    missing = [entry for entry in entries if entry not in known]
    known |= zip(missing, teacher.encode([entries[entry] for entry in missing]), strict=True)
    np.savez(cache, entries=list(known), vectors=np.array(list(known.values())))
    return {entry: known[entry] for entry in entries}


def hash_of(entry: str) -> int:
    """As `hashOf` in worker/analysis/text/hash.ts."""
    value = 0x811C9DC5
    for unit_of_text in np.frombuffer(entry.encode("utf-16-le"), np.uint16).tolist():
        value = (value ^ unit_of_text) * 0x01000193 & 0xFFFFFFFF
    return (value - (value >> 31 << 32)) >> 1


@dataclass
class Vocabulary:
    """In the order of `hashes`, which is how the scorer finds an entry."""

    hashes: NDArray[np.int32]
    groups: NDArray[np.uint8]
    levels: NDArray[np.uint8]

    @staticmethod
    def shipped() -> "Vocabulary":
        data = np.frombuffer(base64.b64decode(FILE.read_text().split('"')[1]), np.uint8)
        count = len(data) // (5 + DIMENSIONS // 2)
        pairs = data[5 * count :].reshape(count, -1)
        levels = np.stack([pairs & 15, pairs >> 4], -1).reshape(count, -1)
        return Vocabulary(data[: 4 * count].view("<i4"), data[4 * count : 5 * count], levels)

    @property
    def vectors(self) -> Floats:
        return ((self.levels - 7.5) * STEP).astype(np.float32)

    def packed(self) -> bytes:
        pairs = self.levels[:, 0::2] | self.levels[:, 1::2] << 4
        return self.hashes.astype("<i4").tobytes() + self.groups.tobytes() + pairs.tobytes()


def distil(corpus: Path, lexicon: list[str], cache: Path) -> Vocabulary:
    """Keeps the directions in which English words differ most, so that what is left tells meaning and not language."""
    words = common_words(corpus)
    entries: dict[str, Floats] = {}
    for entry, vector in meanings(words, lexicon, cache).items():
        # Exposing a text turns Turkish's dotless i into the letter that it looks like.
        spelling = entry.replace("\u0131", "i")
        entries.setdefault(spelling.removeprefix(WORD_START) if script_of(entry) in UNSPACED else spelling, vector)
    group_of = {WORD_START + word: ENGLISH for word in words[:ENGLISH_WORDS] + lexicon}
    group_of |= {WORD_START + word: FILLER for word in words[:FILLER_WORDS] + SHORT_WORDS}
    groups = np.array([group_of.get(entry, FOREIGN) for entry in entries], np.uint8)

    vectors = np.array(list(entries.values()))
    telling = np.array(
        [entries[WORD_START + word] for word in words[:4_000] + 3 * lexicon if WORD_START + word in entries]
    )
    centre = telling.mean(0)
    variances, directions = np.linalg.eigh(np.cov((telling - centre).T))
    # Scaled half of the way to equal variance, so that the lesser directions survive being rounded.
    reduced = (vectors - centre) @ (directions / variances.clip(1e-9) ** 0.25)[:, -DIMENSIONS:]
    reduced /= reduced[groups != FOREIGN].std()
    levels = np.clip(np.round(reduced / STEP + 7.5), 0, 15).astype(np.uint8)
    hashes, order = np.unique(np.array([hash_of(entry) for entry in entries], np.int32), return_index=True)
    return Vocabulary(hashes, groups[order], levels[order])


def main(corpus: Path, work: Path) -> None:
    phrases = " ".join(re.findall(r": `([^`]*)`", (ANALYSIS / "language/lexicon/english.ts").read_text()))
    vocabulary = distil(corpus, sorted(set(re.findall(r"[a-z]{3,}", phrases))), work / "meanings.npz")
    FILE.write_text(
        f"// Written by scripts/training/vocabulary.py. Distilled from {NAME}\n"
        "// (Apache-2.0), by Nils Reimers and Iryna Gurevych.\n"
        f'export const VOCABULARY: string = "{base64.b64encode(vocabulary.packed()).decode()}";\n'
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
