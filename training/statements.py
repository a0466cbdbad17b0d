"""Fits the network that labels a message's clauses."""

from __future__ import annotations

import argparse
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

from graphmem.statements import clauses, network
from graphmem.statements.leads import last_words
from graphmem.voices import Span
from training import sittings
from training.vectors import embedded

_MARKS = " fhcixreodt"
_VARIATIONS = 4
_LEAST_SITTINGS = 3  # A feature that fewer have is left out.
_WORDS, _MEANING, _STATE = 48, 96, 64


@dataclass
class Example:
    features: list[list[str]]
    texts: list[str]
    targets: list[tuple[int, bool, bool, bool]]
    is_english: bool
    is_varied: bool


def targets_of(message: sittings.Message, spans: Sequence[Span]) -> list[tuple[int, bool, bool, bool]]:
    text = message.text
    owners = [number for number, (_, words) in enumerate(message.pieces) for _ in words]
    targets, last = [], -1
    for span in spans:
        shares = Counter(owners[at] for at in range(*span) if text[at].isalnum())
        # A clause that holds a labelled span has its label, unless most of it is another's words.
        piece = max(shares, key=lambda n: shares[n] * {"": 0.1, "x": 2}.get(message.pieces[n][0], 1))
        label = message.pieces[piece][0] or " "
        targets.append((_MARKS.index(label[0]), label[-1] in "+-", label[-1] == "-", piece == last))
        last = piece
    return targets


def example(message: sittings.Message, is_varied: bool = False) -> Example | None:
    text = message.text
    if not (spans := clauses.clauses(text, Span(0, len(text)))):
        return None
    question = last_words(message.before)
    texts = [clauses.to_embed(each) for each in (question, *(span.of(text) for span in spans))]
    features = clauses.describe(text, spans, question, message.pretending)
    return Example(features, texts, targets_of(message, spans), message.language == "en", is_varied)


class Tagger(nn.Module):
    """As `graphmem.statements.network.Network` runs it."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.words = nn.EmbeddingBag(features, _WORDS, mode="sum")
        nn.init.normal_(self.words.weight, std=0.05)
        self.meanings = nn.ModuleList(nn.Linear(384, _MEANING, bias=False) for _ in range(2))
        self.bias = nn.Parameter(torch.zeros(_WORDS + _MEANING))
        self.gru = nn.GRU(_WORDS + _MEANING, _STATE, bidirectional=True)
        self.hidden = nn.Linear(_WORDS + _MEANING + 2 * _STATE, 96)
        self.out = nn.Linear(96, network.CONTINUES + 1)
        self.drop = nn.Dropout(0.25)

    def forward(self, rows: Tensor, counts: Tensor, vectors: Tensor, lengths: list[int]) -> Tensor:
        scale = functional.dropout((1 + counts).rsqrt().repeat_interleave(counts), 0.25, self.training)
        words = self.words(rows, counts.cumsum(0) - counts, scale)
        meanings = sum(layer(self.drop(vectors[:, n])) for n, layer in enumerate(self.meanings))
        each = self.drop(functional.relu(torch.cat([words, meanings], 1) + self.bias))
        order = rnn.pack_sequence(list(torch.arange(len(each)).split(lengths)), enforce_sorted=False)
        around = self.gru(order._replace(data=each[order.data]))[0].data[order.data.argsort()]
        return self.out(self.drop(functional.relu(self.hidden(torch.cat([each, self.drop(around)], 1)))))


def fit(examples: Sequence[Example], features: list[str], cache: Path, epochs: int) -> dict[str, Tensor]:
    row_of = {feature: row for row, feature in enumerate(features)}
    rows = [
        [np.array([row_of[f] for f in some if f in row_of], int) for some in e.features] for e in examples
    ]
    is_common = np.bincount(np.concatenate([bag for some in rows for bag in some])) >= len(examples) / 400
    # English examples teach the multilingual side too. Those that are not varied are enough for that.
    spaces = [
        embedded((t for e in examples if e.is_english for t in e.texts if t), False, cache),
        embedded(
            (t for e in examples if not (e.is_english and e.is_varied) for t in e.texts if t), True, cache
        ),
    ]
    model = Tagger(len(features))
    average = torch.optim.swa_utils.AveragedModel(
        model, multi_avg_fn=torch.optim.swa_utils.get_ema_multi_avg_fn(0.995)
    )
    quick = [model.words.weight, *model.meanings.parameters()]
    others = [each for each in model.parameters() if all(each is not one for one in quick)]
    optimiser = torch.optim.AdamW(
        [{"params": quick, "lr": 8e-3}, {"params": others}], 2e-3, weight_decay=0.05, fused=True
    )
    for epoch in range(epochs):
        order, losses = np.random.permutation(len(examples)), []
        # Messages of like length share a batch, which halves the time.
        pools = (
            sorted(pool, key=lambda n: len(rows[n])) for pool in np.array_split(order, len(order) // 384)
        )
        for batch in (batch for pool in pools for batch in random.sample(np.array_split(pool, 4), 4)):
            # Some are seen without their rare words, as most of a stranger's will be unknown.
            bare = {n for n in batch if random.random() < 0.3}
            bags = [bag[is_common[bag]] if n in bare else bag for n in batch for bag in rows[n]]
            vectors, at = np.zeros((len(bags), 2, 384), np.float32), 0
            for n, each in ((n, examples[n]) for n in batch):
                is_known = all(text in spaces[1] for text in each.texts if text)
                space = int(not each.is_english or (is_known and random.random() < 0.3))
                has_vectors = n in bare or random.random() < 0.75  # Without them, the words must do.
                for text in each.texts:
                    if text and has_vectors and random.random() < 0.95:
                        vectors[at, space] = spaces[space][text]
                    at += 1
            scores = model(
                torch.from_numpy(np.concatenate(bags)),
                torch.tensor([len(bag) for bag in bags]),
                torch.from_numpy(vectors),
                [len(rows[n]) for n in batch],
            )
            targets = torch.tensor([t for n in batch for t in [(-1, 0, 0, 0), *examples[n].targets]])
            loss = loss_of(scores, targets)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            average.update_parameters(model)
            losses.append(loss.item())
        print(f"Epoch {epoch + 1}: loss {np.mean(losses):.3f}", flush=True)
    return average.module.state_dict()


def loss_of(scores: Tensor, targets: Tensor) -> Tensor:
    kinds, chances = targets[:, 0], scores[:, : network.CHANGES].log_softmax(1)
    is_any, told = kinds == _MARKS.index("t"), (kinds >= 1) & (kinds <= 4)
    labelled = (kinds >= 0) & ~is_any
    flags = functional.binary_cross_entropy_with_logits(
        scores[:, network.CHANGES :], targets[:, 1:].float(), reduction="none"
    )
    loss = functional.cross_entropy(chances[labelled], kinds[labelled], label_smoothing=0.01, reduction="sum")
    loss += flags[told].sum() + flags[is_any][:, [0, 2]].sum() - chances[is_any, 1:5].logsumexp(1).sum()
    return (loss + flags[kinds == _MARKS.index("d"), 0].sum()) / len(kinds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path("build/training"))
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(options.seed)
    messages = [*sittings.read(), *sittings.of_changes()]
    examples = list(filter(None, map(example, messages)))
    counts = Counter(f for each in examples for f in {f for some in each.features for f in some})
    features = sorted(feature for feature, count in counts.items() if count >= _LEAST_SITTINGS)
    rng = random.Random(0)
    for _ in range(_VARIATIONS):
        examples += filter(None, (example(each, True) for each in sittings.varied(messages, rng)))
    print(f"{len(messages):,} messages, {len(examples):,} examples, {len(features):,} features", flush=True)
    weights = {
        name: w.numpy().astype(np.float16)
        for name, w in fit(examples, features, options.cache, options.epochs).items()
    }
    np.savez_compressed(
        network.WEIGHTS, features=np.frombuffer("\n".join(features).encode(), np.uint8), **weights
    )


if __name__ == "__main__":
    main()
