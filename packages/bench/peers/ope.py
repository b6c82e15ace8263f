"""Seven off-policy estimators with a bootstrap over episodes, in vectorised NumPy.

Arguments: a folder of raw columns, episodes, steps, actions, resamples. Like SCOPE-RL, it reduces
each estimator to one term for each episode and resamples those, with normalizers held fixed.
"""
import json
import sys
import time

import numpy as np

folder = sys.argv[1]
episodes, steps, actions, resamples = map(int, sys.argv[2:6])


def column(name, dtype, *shape):
    return np.fromfile(f"{folder}/{name}", dtype).reshape(episodes, steps, *shape)


action = column("action", np.int32, 1)
reward = column("reward", np.float64)
propensity = column("propensity", np.float64)
target = column("targetProbs", np.float64, actions)
q = column("q", np.float64, actions)


def estimate():
    discount = 0.95 ** np.arange(steps)
    weight = np.cumprod(np.take_along_axis(target, action, 2)[..., 0] / propensity, axis=1)
    value = np.einsum("eta,eta->et", target, q)
    residual = reward - np.take_along_axis(q, action, 2)[..., 0]
    residual[:, :-1] += 0.95 * value[:, 1:]
    normalized = discount / weight.mean(axis=0)
    weighted_reward, weighted_residual = weight * reward, weight * residual
    trajectory = weight[:, -1] * (reward @ discount)
    return {
        "dm": value[:, 0].copy(),
        "ips": weighted_reward @ discount,
        "snips": weighted_reward @ normalized,
        "dr": value[:, 0] + weighted_residual @ discount,
        "wdr": value[:, 0] + weighted_residual @ normalized,
        "trajectoryIps": trajectory,
        "trajectorySnips": trajectory / weight[:, -1].mean(),
    }


def separate(terms, random):
    """Each estimator draws its own resamples, as in SCOPE-RL."""
    return [[random.choice(x, episodes).mean() for _ in range(resamples)] for x in terms]


def shared(terms, random):
    """One set of resamples for all the estimators, as counts times a matrix."""
    matrix = np.stack(terms)
    draws = (random.integers(episodes, size=episodes) for _ in range(resamples))
    return np.transpose([matrix @ np.bincount(d, minlength=episodes) / episodes for d in draws])


result = {}
for bootstrap in (separate, shared):
    start = time.perf_counter()
    terms = estimate()
    np.percentile(bootstrap(list(terms.values()), np.random.default_rng(1)), [2.5, 97.5], axis=1)
    result[bootstrap.__name__] = 1000 * (time.perf_counter() - start)
print(json.dumps({**result, "values": {name: x.mean() for name, x in terms.items()}}))
