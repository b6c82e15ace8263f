/** A share as a percentage for a person to read: 0.256 is "26%", or "25.6%" with one decimal. */
export function percent(share: number, decimals = 0): string {
  return `${(100 * share).toFixed(decimals)}%`;
}
