"""Fits the correction that makes the English embedder label clauses: LoRA, on every linear layer."""

from __future__ import annotations

import argparse
import random
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel

from graphmem.models import hub
from graphmem.models.recipes import ONNX_FILES
from graphmem.settings import DEFAULT_EMBEDDING_MODEL
from graphmem.statements import clauses, network, tuned_embedder
from graphmem.statements.leads import last_words
from graphmem.voices import Span
from training import sittings
from training.statements import loss_of, targets_of

_TORCH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"  # The same weights as the ONNX file's.
_RANK, _SCALE, _BATCH_TOKENS, _RATE = 16, 2.0, 800, 8e-4


class Corrected(nn.Module):
    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(base.in_features, _RANK) / (3 * base.in_features) ** 0.5)
        self.up = nn.Parameter(torch.zeros(_RANK, base.out_features))

    def forward(self, states: Tensor) -> Tensor:
        return self.base(states) + states @ self.down @ (_SCALE * self.up)


def batches(tokenizer: Tokenizer, messages: Sequence[sittings.Message]) -> Iterator[list[Any]]:
    examples = []
    for message in messages:
        if spans := clauses.clauses(text := message.text, Span(0, len(text))):
            rows, targets = (
                tuned_embedder.window(text, spans, random.randrange(len(spans)) // 2),
                targets_of(message, spans),
            )
            ids, pooling = tuned_embedder.encode(
                tokenizer, text, spans, rows, last_words(message.before), message.pretending
            )
            examples.append((ids, pooling, [targets[row] for row in rows]))
    examples.sort(key=lambda each: -len(each[0]) * random.uniform(0.85, 1.15))
    while examples:
        size = min(32, _BATCH_TOKENS // len(examples[0][0]))
        yield examples[:size]
        examples = examples[size:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=8, help="all but the last are over varied examples")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--go-on", action="store_true", help="start from the shipped weights")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    for seed in (random.seed, torch.manual_seed):
        seed(0)
    folder = hub.fetch(DEFAULT_EMBEDDING_MODEL, ONNX_FILES, ())
    tokenizer = Tokenizer.from_file(str(folder / ONNX_FILES[1]))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    model = AutoModel.from_pretrained(
        _TORCH_MODEL, hidden_dropout_prob=0.05, attention_probs_dropout_prob=0.0
    )
    model.requires_grad_(False).train()
    layers = []
    for parent in list(model.encoder.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                layers.append(Corrected(child))
                setattr(parent, name, layers[-1])
    file = (folder / ONNX_FILES[0]).read_bytes()
    places = [_place(file, layer.base.weight.T.numpy().tobytes()) for layer in layers]
    out = nn.Linear(384, network.CONTINUES + 1)
    learned = {"out": out.weight, "bias": out.bias}
    for (name, _, _), layer in zip(places, layers, strict=True):
        learned |= {f"down {name}": layer.down, f"up {name}": layer.up}
    for name, each in learned.items() if options.go_on else ():
        each.data = torch.from_numpy(np.load(tuned_embedder.WEIGHTS)[name]).float() / (
            _SCALE if name[:3] == "up " else 1
        )
    english = [each for each in sittings.read() if each.language == "en"]
    changes = [each for each in sittings.of_changes() if each.language == "en"]
    steps = []
    for number in range(options.passes):
        # Each pass has all the examples of whose words they are, and of the rare kinds.
        rng = random.Random(number + 100 * options.go_on)
        messages = [
            m
            for m in [*english, *changes[number % 6 :: 6]]
            if _is_hard(m) or rng.random() < 0.6 or len(m.text) < 70
        ]
        varied = list(sittings.varied(messages, rng))
        some = list(batches(tokenizer, messages if number == options.passes - 1 else varied))
        steps += rng.sample(some, len(some))
    parameters = list(learned.values())
    groups = [{"params": parameters[:2], "lr": 4 * _RATE}, {"params": parameters[2:]}]
    optimiser = torch.optim.AdamW(groups, _RATE, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / 60, 1 - n / len(steps)))
    losses = []
    for step, batch in enumerate(steps):
        ids = nn.utils.rnn.pad_sequence([torch.tensor(each[0]) for each in batch], batch_first=True)
        states = model(ids, attention_mask=ids > 0).last_hidden_state
        pooled = [
            torch.from_numpy(e[1]) @ own[: len(e[0])] for e, own in zip(batch, states.unbind(), strict=True)
        ]
        loss = loss_of(out(torch.cat(pooled)), torch.tensor([target for each in batch for target in each[2]]))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 100 == 0:
            print(f"Step {step} of {len(steps)}: loss {np.mean(losses[-100:]):.3f}", flush=True)
    weights = {name: each * (_SCALE if name[:3] == "up " else 1) for name, each in learned.items()}
    np.savez_compressed(
        tuned_embedder.WEIGHTS,
        names=np.array([name for name, _, _ in places]),
        places=np.array([place[1:] for place in places]),
        **{name: each.detach().numpy().astype(np.float16) for name, each in weights.items()},
    )


def _is_hard(message: sittings.Message) -> bool:
    is_framed = bool(message.kinds) and any(mark in message.text for mark in ':"\n')
    return (is_framed or bool(message.kinds & set("iod"))) and len(message.text) < 400


def _place(file: bytes, weights: bytes) -> tuple[str, int, int]:
    """A matrix's name, offset and checksum in the ONNX file, which has the name just before the numbers."""
    offset = file.index(weights)
    return (
        re.findall(rb"onnx::MatMul_\d+", file[offset - 40 : offset])[-1].decode(),
        offset,
        zlib.crc32(weights),
    )


if __name__ == "__main__":
    main()
