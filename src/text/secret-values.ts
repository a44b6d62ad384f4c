// What was seen under a secret's name may also stand, with no name, in a log or an event.

const SHORTEST = 6;
const LONGEST = 256;
const MOST = 5000;

const seen = new Set<string>();

export function noteSecret(value: string): void {
  // A password such as "postgres" is also a word that a report needs.
  if (value.length < SHORTEST || value.length > LONGEST || /^[a-z]{1,8}$|\*\*\*/.test(value)) return;
  if (seen.size < MOST) seen.add(value);
}

/** Replaces every value that was noted so far, also where it is escaped as JSON or a URL has it. */
export function secretMasker(mask: string, isName: (value: string) => boolean = () => false): (text: string) => string {
  const forms = [...seen]
    .filter((value) => !isName(value))
    .flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      new URLSearchParams({ '': value }).toString().slice(1),
    ])
    .sort((a, b) => b.length - a.length);
  if (forms.length === 0) return (text) => text;
  const pattern = new RegExp([...new Set(forms)].map((form) => form.replace(/[^\w]/g, '\\$&')).join('|'), 'g');
  return (text) => text.replace(pattern, mask);
}
