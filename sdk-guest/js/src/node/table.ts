// console.table.

const { inspect, getStringWidth } = require("./inspect");

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function cell(value: unknown): string {
  const large = isRecord(value) && !Array.isArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: large ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

function rowsOf(data: object, only?: string[]): string[][] {
  if (data instanceof Map) return [["(iteration index)", "Key", "Values"], ...Array.from(data, ([key, value], i) => [String(i), cell(key), cell(value)])];
  if (data instanceof Set) return [["(iteration index)", "Values"], ...Array.from(data, (value, i) => [String(i), cell(value)])];
  const entries = Object.entries(data);
  const columns = only ?? Object.keys(Object.assign({}, ...entries.map(([, value]) => value).filter(isRecord)));
  const plain = !only && entries.some(([, value]) => !isRecord(value));
  const rows = entries.map(([index, value]) => {
    const cells = columns.map((column) => (isRecord(value) && Object.hasOwn(value, column) ? cell(value[column]) : ""));
    return [index, ...cells, ...(plain ? [isRecord(value) ? "" : cell(value)] : [])];
  });
  return [["(index)", ...columns, ...(plain ? ["Values"] : [])], ...rows];
}

export function table(data: object, only?: string[]): string {
  const [head, ...rows] = rowsOf(data, only);
  const widths = head.map((title, i) => rows.reduce((most, row) => Math.max(most, getStringWidth(row[i])), getStringWidth(title)));
  const rule = ([left, middle, right]: string): string => left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const line = (row: string[]): string => `│ ${row.map((text, i) => text + " ".repeat(widths[i] - getStringWidth(text))).join(" │ ")} │`;
  return [rule("┌┬┐"), line(head), rule("├┼┤"), ...rows.map(line), rule("└┴┘")].join("\n");
}
