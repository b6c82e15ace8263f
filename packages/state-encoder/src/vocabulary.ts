import type { TextColumn } from "@lp/core";
import { type EventLog, fitSignalScale, itemSignalMeans, type SignalName } from "@lp/encoding";
import type { KnowledgeModel } from "./knowledge/model.ts";
import { eventTypeCount, type Vocabulary } from "./steps.ts";

/** An item has an embedding of its own once it has this many answers, up to a number of items. */
const ownEmbedding = { answers: 50, items: 2000 };
const maxSkillsPerItem = 8;

export function fitVocabulary(
  log: EventLog,
  model: KnowledgeModel,
  confidence?: Partial<Record<SignalName, number>>,
): Vocabulary {
  const { resources } = model;
  const scale = fitSignalScale(log, confidence);
  const signalMeans = resources.map(() => scale.mean);
  itemSignalMeans(log, scale).forEach((means, code) => {
    const item = model.itemNumber(log.item.values[code]);
    if (item >= 0) signalMeans[item] = means;
  });
  const itemRows = resources.map(() => -1);
  [...resources.keys()]
    .filter((item) => resources[item].answers >= ownEmbedding.answers)
    .sort((a, b) => resources[b].answers - resources[a].answers)
    .slice(0, ownEmbedding.items)
    .forEach((item, row) => {
      itemRows[item] = row;
    });
  const most = resources.reduce((count, { skills }) => Math.max(count, skills.length), 1);
  return {
    scale,
    signalMeans,
    itemRows,
    eventTypes: commonest(log.eventType).slice(0, eventTypeCount),
    skills: model.skills.length,
    skillsPerItem: Math.min(maxSkillsPerItem, most),
  };
}

function commonest(
  { codes, values }: TextColumn = { codes: new Int32Array(), values: [] },
): string[] {
  const counts = new Int32Array(values.length);
  for (const code of codes) if (code >= 0) counts[code]++;
  return [...values.keys()].sort((a, b) => counts[b] - counts[a]).map((code) => values[code]);
}
