// Numbers as report/text.cpp writes them.

export function formatShare(part: number, whole = 1): string {
  const share = whole > 0 ? part / whole : 0;
  if (share > 0 && share < 0.0005) return "<0.1%";
  // Sums made in another order may fall just short of the whole.
  const shown = share < 1 - 1e-9 ? Math.min(100 * share, 99.9) : 100;
  // C++ rounds a tie to the even digit, and this is the only one that toFixed would not.
  return `${(shown % 1 === 0.25 ? shown - 0.01 : shown).toFixed(1)}%`;
}

// Intl takes tens of milliseconds to start.
export const formatCount = (count: number) => count.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",");

export const formatOffset = (offset: number) => `0x${offset.toString(16).padStart(4, "0")}`;

/** A CSS length. */
export const percent = (part: number, whole = 1) => `${(100 * part) / whole}%`;
