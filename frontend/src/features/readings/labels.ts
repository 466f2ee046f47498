import type { CandidateValue, ClaimView } from "@/api/schema";
import { DATE_ONLY } from "@/format/dates";
import type { Format } from "@/ui/contexts";

export const READ_BY_LABELS: Record<ClaimView["read_by"], string> = {
  rules: "By rules",
  classifier: "By the classifier",
  network: "By the neural network",
  model: "By a model",
  person: "By a person",
};

export const QUALIFIER_LABELS: Record<string, string> = {
  not: "Denied",
  if: "On a condition",
  maybe: "Not certain",
  question: "Asked",
};

const NUMBER_TYPES = ["money", "quantity", "percent", "duration"];

/** Returns what a value in a text was taken to mean, such as "9 Mar" for "next Monday". */
export function describeValue({ type, text, values, least, units }: CandidateValue, format: Format): string {
  if (!values.length) return `${text} (not on record)`;
  const formatValue = (value: string) => {
    if (type === "date" && DATE_ONLY.test(value)) return format.date(value);
    return NUMBER_TYPES.includes(type) ? Number(value).toLocaleString([], { maximumFractionDigits: 6 }) : value;
  };
  const meaning = `${least ? `${formatValue(least)} to ` : ""}${values.map(formatValue).join(" or ")}`;
  if (type === "percent") return `${meaning}%`;
  if (type === "duration" && units[0])
    return `${meaning} ${units[0].replaceAll("_", " ")}${meaning === "1" ? "" : "s"}`;
  return NUMBER_TYPES.includes(type) ? [meaning, units[0]].join(" ").trim() : meaning;
}
