/** A user's text, quoted and cut to a length that suits a message. */
export function shown(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

/** The first `most` of `items`, and how many more there are. */
export function listed(items: readonly (string | number)[], most = 12): string {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? ` and ${figure(rest)} more` : "");
}

export function figure(count: number): string {
  return count.toLocaleString("en-US");
}

/** "1 row", "1,200 rows". */
export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "state_0 to state_31". */
export function span(names: readonly string[]): string {
  return `${names[0]} to ${names.at(-1)}`;
}
