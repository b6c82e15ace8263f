import type { CatalogItem, Prerequisite } from "@lp/core";

export interface Question extends CatalogItem {
  /** A sentence with a gap. */
  title: string;
  answer: string;
  choices: string[];
}

/** For each skill, from easy to hard: a sentence, its answer, and two wrong ones. */
const sentences: Record<string, string[]> = {
  "to be": [
    "I ___ hungry. | am | is | are",
    "The soup ___ still hot. | is | am | are",
    "My neighbours ___ from Peru. | are | is | am",
    "___ you and Ravi in the same class? | Are | Is | Am",
    "There ___ some milk in the fridge. | is | are | be",
    "The news about the bridge ___ good. | is | are | be",
  ],
  articles: [
    "She has ___ red bicycle. | a | an | two",
    "Would you like ___ orange? | an | a | many",
    "___ moon is very bright tonight. | The | A | An",
    "We waited for half ___ hour. | an | a | some",
    "He wears ___ uniform at work. | a | an | these",
    "It was ___ longest day of the year. | the | a | an",
  ],
  "present simple": [
    "We ___ near the station. | live | lives | living",
    "My brother ___ bread every morning. | bakes | bake | baking",
    "She ___ like olives. | doesn't | don't | isn't",
    "___ this bus stop at the museum? | Does | Do | Is",
    "How often ___ your parents visit? | do | does | are",
    "Each of these keys ___ a different door. | opens | open | opening",
  ],
  "present continuous": [
    "Look! It is ___. | snowing | snow | snows",
    "The children ___ playing outside. | are | is | do",
    "Please be quiet: I ___ to sleep. | am trying | trying | tries",
    "Why ___ wearing two hats? | is he | does he | he is",
    "She usually walks, but today she ___ the tram. | is taking | take | taking",
    "You ___ your gloves! | are always losing | always losing | are always lose",
  ],
  "past simple": [
    "Yesterday we ___ the kitchen. | painted | paint | painting",
    "I ___ to the market last Sunday. | went | goed | gone",
    "They didn't ___ the doorbell. | hear | heard | hears",
    "Where ___ you find that lamp last week? | did | do | were",
    "She ___ the last train and got home at midnight. | caught | catched | catches",
    "Who ___ you to swim when you were small? | taught | did taught | teached",
  ],
  "present perfect": [
    "I have ___ my homework. | finished | finish | finishing",
    "She ___ never seen the sea. | has | have | is",
    "Have you ever ___ a horse? | ridden | rode | ride",
    "We have known each other ___ 2019. | since | for | during",
    "The parcel hasn't arrived ___. | yet | ever | ago",
    "This is the third time that he ___ his password. | has forgotten | is forgetting | forget",
  ],
};

const skills = Object.keys(sentences);

export const questions: Question[] = skills.flatMap((skill) =>
  sentences[skill].map((line, place) => {
    const [title, ...choices] = line.split(" | ");
    const id = `${skill.replace(" ", "-")}-${place + 1}`;
    const difficulty = 1 + Math.floor(place / 2);
    return {
      id,
      skills: [skill],
      difficulty,
      title,
      answer: choices[0],
      choices: choices.toSorted(),
    };
  }),
);

export const prerequisites: Prerequisite[] = [
  ["to be", "articles"],
  ["to be", "present simple"],
  ["present simple", "present continuous"],
  ["present simple", "past simple"],
  ["past simple", "present perfect"],
].map(([prerequisite, skill]) => ({ prerequisite, skill }));
