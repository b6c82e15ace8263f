"""Stable-Baselines3's PPO on CartPole, with its defaults and 16 environments: STEPS THREADS SEED."""

import json
import sys
import time

import stable_baselines3
import torch
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

steps, threads, seed = map(int, sys.argv[1:])
torch.set_num_threads(threads)
environments = make_vec_env("CartPole-v1", n_envs=16, seed=seed)
model = stable_baselines3.PPO("MlpPolicy", environments, seed=seed, device="cpu")
start = time.perf_counter()
model.learn(steps)
seconds = time.perf_counter() - start
score, _ = evaluate_policy(model, environments, n_eval_episodes=96, deterministic=False)
print(json.dumps({"version": stable_baselines3.__version__, "seconds": seconds, "score": float(score)}))
