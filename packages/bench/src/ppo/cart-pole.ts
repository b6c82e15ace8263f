import { type Environment, Random, type StepResult } from "@lp/core";

const [gravity, poleMass, totalMass, halfLength, push, tick] = [9.8, 0.1, 1.1, 0.5, 10, 0.02];

/** Gymnasium's CartPole-v1: the equations of Barto, Sutton & Anderson (1983), cut off at 500 steps. */
export class CartPole implements Environment<number[]> {
  private random = Random.fromSeed(0);
  private state: number[] = [];
  private steps = 0;

  reset({ seed }: { seed?: number } = {}): number[] {
    if (seed !== undefined) this.random = Random.fromSeed(seed);
    this.steps = 0;
    this.state = [0, 1, 2, 3].map(() => 0.1 * this.random.uniform() - 0.05);
    return this.state;
  }

  step(action: number): StepResult<number[]> {
    const [position, speed, angle, spin] = this.state;
    const [sine, cosine] = [Math.sin(angle), Math.cos(angle)];
    const thrust = ((action ? push : -push) + poleMass * halfLength * spin ** 2 * sine) / totalMass;
    const torque =
      (gravity * sine - cosine * thrust) /
      (halfLength * (4 / 3 - (poleMass * cosine ** 2) / totalMass));
    const acceleration = thrust - (poleMass * halfLength * torque * cosine) / totalMass;
    this.state = [
      position + tick * speed,
      speed + tick * acceleration,
      angle + tick * spin,
      spin + tick * torque,
    ];
    const terminated = Math.abs(this.state[0]) > 2.4 || Math.abs(this.state[2]) > Math.PI / 15;
    return { observation: this.state, reward: 1, terminated, truncated: ++this.steps === 500 };
  }
}
