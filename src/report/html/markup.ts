import { printable } from '../../text/index.ts';

/** Text that is HTML already. Only `markup` makes it, so nothing from a cluster can pass for it. */
class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}
export type { Markup };

export type Content = Markup | string | number | false | undefined | readonly Content[];

export const escapeMarkup = (text: string) => text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);

function textOf(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content === 'object') return content.map(textOf).join('');
  return content === false || content === undefined ? '' : escapeMarkup(printable(String(content)));
}

const compacted = new WeakMap<TemplateStringsArray, string[]>();

/** Escapes all that is put into it. The template's own line breaks are left out, which keeps a big report small. */
export function markup(template: TemplateStringsArray, ...contents: Content[]): Markup {
  const parts = compacted.get(template) ?? template.map((part) => part.replace(/\n\s*/g, ''));
  compacted.set(template, parts);
  return new Markup(parts.map((part, index) => part + textOf(contents[index])).join(''));
}
