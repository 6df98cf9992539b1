"""The library behind every front end: data, text, models, evaluation, explanation and cache."""

import os

# Idle threads of torch and OpenBLAS spin by default. Next to any other busy process they then take
# the core from the thread that they wait for. Both libraries read these once, as they load.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ["OMP_WAIT_POLICY"] = "passive"
    # A brief spin still bridges the gaps between the small steps of writing a caption.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
# ONNX Runtime otherwise starts an uploader of usage events as it loads, and stores a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
