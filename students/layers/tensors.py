"""Torch forms of inputs. Embeddings stay quick on a GPU when nearly every index is the same, as blank cells are."""

from typing import Any

import torch
from torch import Tensor, nn

_COPIES = 64


def scaled(array: Tensor) -> Tensor:
    return array.float().mul_(1 / 255) if array.dtype == torch.uint8 else array.float()


class SpreadLookup(torch.autograd.Function):
    """torch adds up one index's gradients one after another. Here neighbours add to different copies of the table."""

    @staticmethod
    def forward(context: Any, table: Tensor, indices: Tensor) -> Tensor:
        context.save_for_backward(indices)
        context.rows = len(table)
        return nn.functional.embedding(indices, table)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        indices, gradient = context.saved_tensors[0].flatten(), gradients[0].flatten(0, -2)
        copies = torch.arange(len(indices), device=indices.device) % _COPIES
        # In float32 whatever the precision, since a sum of millions stalls in bf16.
        sums = torch.zeros(_COPIES * context.rows, gradient.shape[-1], device=indices.device)
        sums.index_add_(0, copies * context.rows + indices, gradient.float())
        return sums.unflatten(0, (_COPIES, context.rows)).sum(0).to(gradient.dtype), None


def look_up(table: Tensor, indices: Tensor) -> Tensor:
    return nn.functional.embedding(indices, table) if table.is_cpu else SpreadLookup.apply(table, indices)
