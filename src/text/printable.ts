// Controls, line separators, and the marks that reorder or hide text.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;

export function escapeUnprintable(text: string, escape: (character: string) => string): string {
  return text.replace(UNPRINTABLE, escape);
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Cluster text is untrusted: this keeps it on one line, and unable to drive a terminal. */
export function printable(text: string): string {
  return escapeUnprintable(text.replace(/[\t\r\n]+/g, ' '), unicodeEscape);
}
