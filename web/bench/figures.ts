/** Writes a figure to three digits, as 2.51M or 780. */
export const figure = (n: number): string =>
  n.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }).replace("K", "k");

export const duration = (milliseconds: number): string => `${Math.round(milliseconds)} ms`;

/** Prints rows as a Markdown table, under a title. */
export function printTable(title: string, rows: Record<string, string>[]): void {
  const columns = Object.keys(rows[0]);
  const lines = [columns, columns.map(() => "---"), ...rows.map((row) => columns.map((column) => row[column]))];
  const widths = columns.map((_, i) => Math.max(...lines.map((cells) => cells[i].length)));
  const table = lines.map((cells) => `| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |`);
  console.log(["", title, "", ...table].join("\n"));
}
