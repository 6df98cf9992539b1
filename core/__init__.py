"""The domain: data, text, models, evaluation, explanation and the cache format."""

import os

# Idle threads of torch and OpenBLAS spin by default. Beside any other busy process they then take
# the core from the thread that they wait for. Both libraries read this once, as they load.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
# Huge pages spare torch a page fault for every 4 kB of each layer's output.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
