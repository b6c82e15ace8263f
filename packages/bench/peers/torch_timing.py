"""What the PyTorch peers share: the fastest settings that we found, and one way of timing."""

import ctypes
import json
import statistics
import sys
import time

import torch


def set_up():
    """Takes the device and the threads from the arguments, and returns the rest as integers."""
    # Stops glibc from returning each step's memory to the system, which costs a third of the time.
    mallopt = getattr(ctypes.CDLL(None), "mallopt", lambda *_: 0)
    mallopt(-1, 2**30)  # M_TRIM_THRESHOLD
    mallopt(-2, 2**28)  # M_TOP_PAD
    mallopt(-3, 2**30)  # M_MMAP_THRESHOLD
    torch.set_default_device(sys.argv[1])
    torch.set_num_threads(int(sys.argv[2]))
    torch.manual_seed(1)
    return map(int, sys.argv[3:])


def time_calls(work):
    """The median milliseconds a call, over seven rounds of 0.1 s or more, after one to warm up."""

    def one_round():
        start, calls = time.perf_counter(), 0
        while time.perf_counter() - start < 0.1:
            work()
            calls += 1
        if sys.argv[1] == "cuda":
            torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1000 / calls

    return statistics.median([one_round() for _ in range(8)][1:])


def report(**milliseconds):
    print(json.dumps({"version": torch.__version__, **milliseconds}))
