"""The model to load when none is named."""

import shutil

CPU_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
# A small model on a GPU waits for kernel launches, not for arithmetic, so its miss is hardly slower than its hit.
GPU_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def has_cuda() -> bool:
    if not shutil.which("nvidia-smi"):  # spares most machines the wait for torch before the page is up
        return False
    import torch

    return torch.cuda.is_available()
