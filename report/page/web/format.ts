// Numbers as report/text.cpp writes them.

export function formatShare(part: number, whole: number): string {
  const share = whole > 0 ? part / whole : 0;
  if (share > 0 && share < 0.0005) return "<0.1%";
  // Sums made in another order may fall just short of the whole.
  return `${(share < 1 - 1e-9 ? Math.min(100 * share, 99.9) : 100).toFixed(1)}%`;
}

export const formatCount = (count: number) => Math.round(count).toLocaleString("en-US");

export const formatOffset = (offset: number) => `0x${offset.toString(16).padStart(4, "0")}`;

/** A CSS length. */
export const percent = (part: number, whole: number) => `${(100 * part) / whole}%`;
