"""Times a training step of a GRU with attention in PyTorch, with fused Adam.

Arguments: device, threads, batch, steps, inputs, hidden, attention, outputs.
"""

import torch
from torch import nn
from torch_timing import report, set_up, time_calls

batch, steps, inputs, hidden, attention, outputs = set_up()

x = torch.randn(batch, steps, inputs)
labels = torch.rand(batch, outputs).round()
gru = nn.GRU(inputs, hidden, batch_first=True)
score = nn.Sequential(nn.Linear(hidden, attention), nn.Tanh(), nn.Linear(attention, 1, bias=False))
head = nn.Linear(hidden, outputs)
optimizer = torch.optim.Adam(nn.ModuleList([gru, score, head]).parameters(), fused=True)


def step():
    states, _ = gru(x)
    summary = torch.bmm(score(states).softmax(1).transpose(1, 2), states).squeeze(1)
    loss = nn.functional.binary_cross_entropy_with_logits(head(summary), labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


report(step=time_calls(step))
