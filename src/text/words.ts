/** "1 pod", "3 pods" */
export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount} ${amount === 1 ? one : many}`;
}

/** "a", "a and b", "a, b and 3 more" */
export function listOf(items: readonly (string | number)[], most = 3, conjunction = 'and'): string {
  const words = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : [...items];
  const last = words.pop() ?? '';
  return words.length > 0 ? `${words.join(', ')} ${conjunction} ${last}` : String(last);
}

export function clip(text: string, most = 300): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** Shortens an error in the middle: programs wrap errors from the outside in, so the cause comes last. */
export function abridge(text: string, most: number): string {
  const head = Math.floor(most / 4);
  return text.length > most ? `${text.slice(0, head)}…${text.slice(head + 1 - most)}` : text;
}

/** For a sentence that goes inside another. An acronym, a kind in CamelCase and a product's name keep their capitals. */
export function uncapitalised(sentence: string): string {
  return sentence.replace(
    /^(?!Azure|Cilium|Cloud DNS|Google|Helm|Istio|Kong|Kubernetes|Linkerd|Traefik)[A-Z](?![a-z]*[A-Z])/,
    (first) => first.toLowerCase(),
  );
}

/** "dbPassword" and "DB-PASSWORD" both give "db_password". */
export function nameWords(name: string): string {
  return name
    .slice(-128)
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_')
    .replace(/^_/, '');
}

/** An error that no signature knows, short enough for a summary. */
export function quote(message: string): string {
  const [line = ''] = message.replace(/rpc error: code = \w+ desc = /g, '').split('\n');
  return `"${abridge(line.trim().replace(/\.$/, ''), 160)}"`;
}

export const capitalised = (sentence: string): string => sentence.charAt(0).toUpperCase() + sentence.slice(1);
