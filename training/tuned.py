"""Fits the correction that makes a built-in embedder label clauses: LoRA, on every linear layer."""

from __future__ import annotations

import argparse
import random
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel

from graphmem.models import hub
from graphmem.models.recipes import ONNX_FILES
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL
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


def batches(tuned: tuned_embedder.Tuned, messages: Sequence[sittings.Message]) -> Iterator[list[Any]]:
    examples = []
    for message in messages:
        if spans := clauses.clauses(text := message.text, Span(0, len(text))):
            rows, targets = (
                tuned_embedder.window(text, spans, random.randrange(len(spans)) // 2),
                targets_of(message, spans),
            )
            ids, pooling = tuned.encode(text, spans, rows, last_words(message.before), message.pretending)
            examples.append((ids, pooling, [targets[row] for row in rows]))
    examples.sort(key=lambda each: -len(each[0]) * random.uniform(0.85, 1.15))
    while examples:
        size = min(32, _BATCH_TOKENS // len(examples[0][0]))
        yield examples[:size]
        examples = examples[size:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=8)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--go-on", action="store_true", help="start from the shipped weights")
    parser.add_argument("--multilingual", action="store_true")
    parser.add_argument("--bfloat16", action="store_true", help="faster on a processor that has it")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    for seed in (random.seed, torch.manual_seed):
        seed(0)
    path, tuned = tuned_embedder.WEIGHTS[options.multilingual], tuned_embedder.tuned(options.multilingual)
    model = AutoModel.from_pretrained(
        MULTILINGUAL_MODEL if options.multilingual else _TORCH_MODEL,
        hidden_dropout_prob=0.05,
        attention_probs_dropout_prob=0.0,
    )
    model.requires_grad_(False).train()
    layers = {}
    for prefix, parent in list(model.encoder.named_modules(prefix="encoder")):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                layers[f"{prefix}.{name}"] = Corrected(child)
                setattr(parent, name, layers[f"{prefix}.{name}"])
    found = {}
    if not options.multilingual:
        file = (hub.fetch(DEFAULT_EMBEDDING_MODEL, ONNX_FILES, ()) / ONNX_FILES[0]).read_bytes()
        places = [_place(file, layer.base.weight.T.numpy().tobytes()) for layer in layers.values()]
        layers = {name: layer for (name, _, _), layer in zip(places, layers.values(), strict=True)}
        found = {"names": np.array(list(layers)), "places": np.array([place[1:] for place in places])}
    out = nn.Linear(384, network.CONTINUES + 1)
    learned = {"out": out.weight, "bias": out.bias}
    for name, layer in layers.items():
        learned |= {f"down {name}": layer.down, f"up {name}": layer.up}
    for name, each in learned.items() if options.go_on else ():
        each.data = torch.from_numpy(np.load(path)[name]).float() / (_SCALE if name[:3] == "up " else 1)
    sat, changes = list(sittings.read()), list(sittings.of_changes())
    steps = []
    for number in range(options.passes):
        rng = random.Random(number + 100 * options.go_on * options.passes)
        messages = [
            m for m in [*sat, *changes[number % 6 :: 6]] if rng.random() < _share(m, options.multilingual)
        ]
        some = list(batches(tuned, list(sittings.varied(messages, rng))))
        steps += rng.sample(some, len(some))
    parameters = list(learned.values())
    rate = _RATE / (2 if options.go_on else 1)
    groups = [{"params": parameters[:2], "lr": 4 * rate}, {"params": parameters[2:]}]
    optimiser = torch.optim.AdamW(groups, rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / 60, 1 - n / len(steps)))
    losses = []
    for step, batch in enumerate(steps):
        ids = nn.utils.rnn.pad_sequence([torch.tensor(each[0]) for each in batch], batch_first=True)
        mask = torch.arange(ids.shape[1]) < torch.tensor([[len(each[0])] for each in batch])
        with torch.autocast("cpu", torch.bfloat16, enabled=options.bfloat16):
            states = model(ids, attention_mask=mask).last_hidden_state.float()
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
        path, **found, **{name: w.detach().numpy().astype("f2") for name, w in weights.items()}
    )


def _share(message: sittings.Message, multilingual: bool) -> float:
    """The share of the passes that have a message. English teaches the multilingual model too."""
    if message.language != "en":
        return float(multilingual)
    is_framed = bool(message.kinds) and any(mark in message.text for mark in ':"\n')
    is_hard = (is_framed or bool(message.kinds & set("hciod"))) and len(message.text) < 400
    if multilingual:
        return 0.35 if is_hard else 0.15 * (len(message.text) < 400)
    return 1 if is_hard or len(message.text) < 70 else 0.6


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
