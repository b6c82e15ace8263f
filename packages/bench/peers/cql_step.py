"""Times a CQL step in tuned PyTorch: baddbmm over the ensemble, and fused Adam.

Arguments: device, threads, batch, members, state size, width, actions.
"""

import torch
from torch_timing import report, set_up, time_calls

batch, members, state_size, width, actions = set_up()

rows = 20_000
state, next_state = torch.randn(2, rows, state_size)
action = torch.randint(actions, (rows,))
reward = torch.randn(rows)
discount = torch.full((rows,), 0.95)
forbidden = torch.rand(rows, actions) < 0.1
forbidden[torch.arange(rows), action] = False

online = []
for inputs, outputs in [(state_size, width), (width, width), (width, actions)]:
    for shape in [(members, inputs, outputs), (members, 1, outputs)]:
        online.append(((2 * torch.rand(shape) - 1) / inputs**0.5).requires_grad_())
target = [weights.detach().clone() for weights in online]
optimizer = torch.optim.Adam(online, lr=3e-4, fused=True)


def q_values(weights, x):
    x = x.expand(members, -1, -1)
    x = torch.baddbmm(weights[1], x, weights[0]).relu_()
    x = torch.baddbmm(weights[3], x, weights[2]).relu_()
    return torch.baddbmm(weights[5], x, weights[4])


def step():
    at = torch.randint(rows, (batch,))
    mask = forbidden[at]
    with torch.no_grad():
        following = next_state[at]
        best = q_values(online, following).masked_fill_(mask, -1e30).argmax(2, keepdim=True)
        goal = reward[at] + discount[at] * q_values(target, following).gather(2, best).squeeze(2)
    q = q_values(online, state[at])
    taken = q.gather(2, action[at].view(1, -1, 1).expand(members, -1, -1)).squeeze(2)
    penalty = q.masked_fill(mask, -1e30).logsumexp(2) - taken
    loss = ((taken - goal).square() + 0.7 * penalty).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    with torch.no_grad():
        torch._foreach_lerp_(target, online, 0.005)


@torch.inference_mode()
def act():
    return q_values(online, state[:1]).mean(0).argmax().item()


report(step=time_calls(step), action=time_calls(act))
