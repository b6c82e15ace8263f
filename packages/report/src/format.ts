/** A number that the data may have been unable to give. */
export type Figure = number | null | undefined;

export function isKnown(value: Figure): value is number {
  return Number.isFinite(value);
}

function formatter(options: Intl.NumberFormatOptions): (value: Figure) => string {
  const usual = new Intl.NumberFormat("en-US", options);
  const extreme = new Intl.NumberFormat("en-US", {
    notation: "scientific",
    maximumSignificantDigits: 2,
    signDisplay: options.signDisplay,
  });
  return (value) => {
    if (!isKnown(value)) return "n/a";
    const size = Math.abs(value);
    const isTiny = options.maximumSignificantDigits !== undefined && size > 0 && size < 1e-4;
    const text = (size >= 1e12 || isTiny ? extreme : usual).format(value + 0);
    return text.replaceAll("-", "−").replace("E", "e");
  };
}

/** Three significant digits. */
export const decimal = formatter({ maximumSignificantDigits: 3 });
/** Three significant digits, with a sign unless it is zero. */
export const signed = formatter({ maximumSignificantDigits: 3, signDisplay: "exceptZero" });
/** A whole number, with its thousands separated. */
export const count = formatter({ maximumFractionDigits: 0 });
const share = formatter({ style: "percent", maximumFractionDigits: 1 });

/** Something rare is not written as 0%. */
export function percent(value: Figure): string {
  return isKnown(value) && value > 0 && value < 0.0005 ? "<0.1%" : share(value);
}

interface Interval {
  value?: Figure;
  lower: Figure;
  upper: Figure;
}

/** Writes one of an interval's numbers, to the decimal places that its width deserves. */
function within({ lower, upper }: Interval, figure: Figure): string {
  const width = isKnown(lower) && isKnown(upper) ? upper - lower : 0;
  const places = 1 - Math.floor(Math.log10(width / 2));
  if (!isKnown(figure) || places < 0 || places > 5) return signed(figure);
  // A bound that rounds to zero keeps its sign, since that decides the verdict.
  return `${figure < 0 ? "−" : figure > 0 ? "+" : ""}${Math.abs(figure).toFixed(places)}`;
}

export function centre(interval: Interval | undefined): string {
  return interval ? within(interval, interval.value) : "n/a";
}

export function range(interval: Interval | undefined): string {
  if (!isKnown(interval?.lower) || !isKnown(interval.upper)) return "n/a";
  return `${within(interval, interval.lower)} to ${within(interval, interval.upper)}`;
}

/** Such as "1 learner" and "1,200 learners". */
export function counted(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Cuts the middle out of a long label, since names often differ only at one end. */
export function shorten(text: string, most: number): string {
  const letters = [...text.replace(/\s+/g, " ")];
  if (letters.length <= most) return letters.join("");
  const tail = Math.floor(most / 3);
  return `${letters.slice(0, most - tail - 1).join("")}…${letters.slice(-tail).join("")}`;
}
