"""Where pretrained models come from and where they run."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
import transformers

from core.errors import UserError


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Turns a failure to load `model` into a message. No other model stands in."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"The model '{model}' could not be loaded. Check its name and your connection, "
            f"or give the path of a copy. Cause: {cause}"
        ) from error
