"""Hands a batch of prompts to transformers' `generate`."""

import inspect
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer

from hearts.chat.waiting import check_cancelled

Tokens = list[int]

# Rewriting takes turns between two sets of instructions.
_REMEMBERED_PREFIXES = 2


class _RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """Grows in place. A `DynamicLayer` is copied for each token, which takes half a CPU's time."""

    def __init__(self, prefix: DynamicLayer, rows: int, length: int) -> None:
        super().__init__()
        known: Any = prefix.keys, prefix.values
        self._room = [k.new_empty(rows, k.shape[1], length, k.shape[3]) for k in known]
        self.lazy_initialization(*known)
        self.update(*known)

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        start = self.get_seq_length()
        end = start + key_states.shape[2]
        for room, states in zip(self._room, (key_states, value_states), strict=True):
            room[:, :, start:end] = states
        self.keys, self.values = (room[:, :, :end] for room in self._room)
        return self.keys, self.values


class _WeightsFirst(torch.nn.Linear):
    """The same product, transposed. MKL on AMD computes it 3 times as fast for a few rows."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        product = (self.weight @ input.reshape(-1, self.in_features).T).T.contiguous()
        output = product.view(*input.shape[:-1], self.out_features)
        return output if self.bias is None else output + self.bias


class Generator:
    """Reads the instructions and examples that prompts share only once."""

    def __init__(self, model: Any) -> None:
        self._model = model
        if model.device.type == "cpu" and model.dtype == torch.float32:
            for layer in model.modules():
                if type(layer) is torch.nn.Linear:
                    layer.__class__ = _WeightsFirst
        # transformers is renaming it.
        renamed = "cache" in inspect.signature(model.forward).parameters
        self._cache_argument = "cache" if renamed else "past_key_values"
        # Padding then follows the prefix, which a sliding window or a recurrent layer would count.
        self._can_share = model.is_backend_compatible() and all(
            type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers
        )
        self._remembered: list[tuple[Tokens, list[tuple[torch.Tensor, torch.Tensor]]]] = []

    @torch.inference_mode()
    def __call__(
        self, prompts: Sequence[Tokens], limit: int, temperature: float, seeds: Sequence[int]
    ) -> list[Tokens]:
        """Each prompt's new tokens. Those after its stop token are padding."""
        shared = _common_length([p[:-1] for p in prompts]) if self._can_share else 0
        width = max(map(len, prompts))
        rows = [p[:shared] + [-1] * (width - len(p)) + p[shared:] for p in prompts]
        ids = torch.tensor(rows, device=self._model.device)
        # A generator for each row keeps a sample independent of its batch.
        generators = [torch.Generator().manual_seed(seed % 2**63) for seed in seeds]

        def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            check_cancelled()
            if temperature == 0:
                return scores
            # The likeliest token after Gumbel noise is a draw from the softmax.
            noise = [torch.empty(scores.shape[1]).exponential_(generator=g) for g in generators]
            return scores / temperature - torch.stack(noise).log().to(scores.device)

        cache = self._read(prompts[0][:shared], len(rows), width + limit) if shared else None
        output = self._model.generate(
            ids.masked_fill(ids < 0, self._model.generation_config.pad_token_id),
            attention_mask=(ids >= 0).long(),
            max_new_tokens=limit,
            logits_processor=[choose],
            **({self._cache_argument: cache} if shared else {}),
        )
        return list(output[:, width:].tolist())

    def _read(self, prefix: Tokens, rows: int, length: int) -> DynamicCache:
        """A cache that holds `prefix` for each row, and has room for `length` tokens."""
        cache = DynamicCache(config=self._model.config)
        matches = [(_common_length([prefix, old]), layers) for old, layers in self._remembered]
        known, layers = max(matches, key=lambda match: match[0], default=(0, []))
        for index, (keys, values) in enumerate(layers if known else []):
            cache.update(keys[:, :, :known], values[:, :, :known], index)
        if known < len(prefix):
            ids = torch.tensor([prefix[known:]], device=self._model.device)
            self._model.base_model(ids, use_cache=True, **{self._cache_argument: cache})
            layers = [(layer.keys, layer.values) for layer in cache.layers]
            others = [r for r in self._remembered if _common_length([prefix, r[0]]) < len(r[0]) / 2]
            self._remembered = [(prefix, layers), *others][:_REMEMBERED_PREFIXES]
        cache.layers[:] = [_RoomyLayer(layer, rows, length) for layer in cache.layers]
        return cache


def _common_length(sequences: list[Tokens]) -> int:
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))
