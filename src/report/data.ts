import { escapeUnprintable, unicodeEscape } from '../text/index.ts';

/** JSON leaves some characters that drive a terminal as they are. Outside strings it has only newlines. */
function escapeForTerminal(serialized: string): string {
  return escapeUnprintable(serialized, (character) => (character === '\n' ? character : unicodeEscape(character)));
}

export function renderJson(value: unknown, indent = 2): string {
  return `${escapeForTerminal(JSON.stringify(value, undefined, indent))}\n`;
}

export async function renderYaml(value: unknown): Promise<string> {
  const { Document, Scalar, visit } = await import('yaml');
  // Quoted as YAML 1.1 needs, which kubectl's users read it with: "no" and "on" stay text.
  const document = new Document(value, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    Scalar(_key, node) {
      const needsEscapes = typeof node.value === 'string' && escapeUnprintable(node.value, () => '') !== node.value;
      if (needsEscapes) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return escapeForTerminal(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }));
}
