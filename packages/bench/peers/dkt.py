"""Item-level DKT (Piech et al. 2015), LSTM(128): the seconds it needs to reach an AUC.

Usage: dkt.py EVENTS_CSV TARGET_AUC. Every fifth learner is a test learner. Only training is timed.
"""

import csv
import json
import sys
import time

import torch
from torch import nn

EPOCHS = 40
torch.manual_seed(1)
torch.set_num_threads(2)

items, histories = {}, {}
with open(sys.argv[1], newline="") as file:
    for row in csv.DictReader(file):
        item = items.setdefault(row["content_id"], len(items))
        histories.setdefault(row["student_id"], []).append((item, int(row["correct"])))
sequences = [torch.tensor(history) for history in histories.values()]
training = sorted((s for n, s in enumerate(sequences) if n % 5 != 4), key=len)
test = [s for n, s in enumerate(sequences) if n % 5 == 4]


def pad(batch):
    return nn.utils.rnn.pad_sequence(batch, batch_first=True, padding_value=-1)


# Learners of like length share a batch, so that little time goes on padding.
batches = [pad(training[at : at + 32]) for at in range(0, len(training), 32)]
embedding = nn.Embedding(2 * len(items) + 1, 128)
nn.init.normal_(embedding.weight, std=0.1)
lstm = nn.LSTM(128, 128, batch_first=True)
output = nn.Linear(128, len(items))
model = nn.ModuleList([embedding, lstm, output])
optimizer = torch.optim.Adam(model.parameters(), lr=5e-3, fused=True)


def predict(batch):
    item, correct = batch.unbind(-1)
    tokens = nn.functional.pad((1 + 2 * item + correct).clamp(min=0), (1, -1))
    hidden = nn.functional.dropout(lstm(embedding(tokens))[0], 0.4, model.training)
    logits = output(hidden).gather(-1, item.clamp(min=0).unsqueeze(-1)).squeeze(-1)
    return logits[item >= 0], correct[item >= 0].float()


def test_auc():
    model.eval()
    with torch.no_grad():
        logits, correct = predict(pad(test))
    model.train()
    ranks = logits.argsort().argsort().double() + 1
    right = correct.sum().item()
    return (ranks[correct == 1].sum().item() - right * (right + 1) / 2) / (right * (len(correct) - right))


seconds, best = 0.0, {"auc": 0.0}
for epoch in range(1, EPOCHS + 1):
    start = time.perf_counter()
    for index in torch.randperm(len(batches)):
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(*predict(batches[index])).backward()
        optimizer.step()
    seconds += time.perf_counter() - start
    auc = test_auc()
    if auc > best["auc"]:
        best = {"auc": auc, "seconds": seconds, "epochs": epoch}
    if auc >= float(sys.argv[2]) or epoch >= best["epochs"] + 4:
        break
print(json.dumps(best))
