import { OptionError } from "@lp/core";
import { type Architecture, architectureOf, type Training, trainingOf } from "@lp/state-encoder";
import { z } from "zod";
import { type AgentSettings, agentSettings } from "./agent/settings.ts";
import { type TrainingSettings, trainingSettings } from "./agent/training.ts";
import { type PathsConfig, pathsConfig } from "./config.ts";

/** A {@link PathsConfig} with its defaults filled in. Training with it again gives the same model. */
export interface PathSettings extends Pick<AgentSettings, "gamma" | "rules" | "reward"> {
  seed: number;
  judgeShare: number;
  pathLength: number;
  encoder: PathsConfig["encoder"] & Architecture & Omit<Training, "seed">;
  ppo: PathsConfig["ppo"] & TrainingSettings;
}

/** Checks every setting, so that none is refused only after the encoder has been trained. */
export function pathSettings(config: PathsConfig = {}): PathSettings {
  const parsed = pathsConfig.safeParse(config);
  if (!parsed.success) throw new OptionError(z.prettifyError(parsed.error));
  const { seed = 1, judgeShare = 0.3, pathLength = 20, encoder = {}, ppo } = parsed.data;
  const { gamma, rules, reward } = agentSettings(parsed.data);
  const { seed: _seed, ...training } = trainingOf(encoder);
  return {
    seed,
    judgeShare,
    pathLength,
    gamma,
    rules,
    reward,
    encoder: { ...training, ...architectureOf(encoder) },
    ppo: trainingSettings(ppo),
  };
}
