// The order of text in English: by letter, then by accent, then lower case first.

/** ASCII's marks, in the order in which they come before digits and letters. */
const marks = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
const firstMark = "0".charCodeAt(0) - marks.length;

/** A sort compares each text many times, so the keys of short ones are kept. */
const kept = [new Map<string, string>(), new Map<string, string>()];
const [maxKept, maxKeptLength] = [100_000, 256];

function letters(text: string, numeric: boolean): string {
  const keys = kept[Number(numeric)];
  let key = keys.get(text);
  if (key !== undefined) return key;
  key = text.normalize("NFD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
  key = key.replace(/[ -/:-@[-`{-~]/g, (mark) => String.fromCharCode(firstMark + marks.indexOf(mark)));
  if (numeric) key = key.replace(/\d+/g, (digits) => digits.padStart(24, "0"));
  if (keys.size === maxKept) keys.clear();
  if (text.length <= maxKeptLength) keys.set(text, key);
  return key;
}

const order = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export function compare(a: string, b: string, options?: Intl.CollatorOptions): number {
  if (a === b) return 0;
  const numeric = Boolean(options?.numeric);
  const byLetter = order(letters(a, numeric), letters(b, numeric));
  if (byLetter !== 0 || options?.sensitivity === "base") return byLetter;
  const [x, y] = [a.normalize("NFD"), b.normalize("NFD")];
  return order(x.toLowerCase(), y.toLowerCase()) || (options?.sensitivity === "accent" ? 0 : order(y, x));
}
