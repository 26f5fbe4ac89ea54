"""Linear layers, in the fastest exact form that the device has."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Linear = Callable[[Tensor], Tensor]


def can_pack(device: torch.device) -> bool:
    """Only x86 has the packed operator."""
    return device.type == "cpu" and torch.backends.quantized.engine in ("x86", "fbgemm")


def fuse(modules: list[Any], device: torch.device, dtype: torch.dtype, pack: bool) -> Linear:
    """One layer whose output is the modules' outputs side by side."""
    weight = torch.cat([module.weight for module in modules])
    bias = None if modules[0].bias is None else torch.cat([module.bias for module in modules]).to(device, dtype)
    if pack and weight.itemsize == 2:
        # The weights stay 16 bits wide, as in the checkpoint, and the arithmetic is fp32. That halves
        # the memory traffic, which bounds a short pass. fp32 checkpoints would lose bits, so they skip this.
        packed = torch.ops.quantized.linear_prepack_fp16(weight.float(), bias)
        multiply = torch.ops.quantized.linear_dynamic_fp16.default
        return lambda x: multiply(x, packed)
    weight = weight.to(device, dtype)
    return lambda x: torch.nn.functional.linear(x, weight, bias)
