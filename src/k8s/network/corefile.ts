import { unique } from '../../engine/index.ts';

export const USUAL_DOMAIN = 'cluster.local';

export interface CorefileFacts {
  /** The domains in which the kubernetes plugin answers for Services. */
  domains: string[];
  /** Those that the plugin names, but that its server block never gets a query for. */
  unreached: string[];
  /** Domains that are rewritten, or sent on to another server. */
  passedOn: string[];
  /** Part of it is in other files or in variables, so it may do more than can be seen. */
  isPartial: boolean;
  reloads: boolean;
}

interface Block {
  zones: string[];
  /** Each plugin's name and arguments. */
  plugins: string[][];
}

const zoneOf = (word: string) => word.toLowerCase().replace(/^\w+:\/\/|\.?(?::\d+)?,?$/g, '');
const isInside = (domain: string, zone: string) => zone === '' || `.${domain}`.endsWith(`.${zone}`);

function blocksOf(text: string): Block[] {
  const blocks: Block[] = [];
  let [depth, words] = [0, [] as string[]];
  for (const [token] of `${text}\n`.matchAll(/#.*|\{[$%][^}\s]*\}|[{}\n]|[^\s{}#]+/g)) {
    if (!/^[{}\n]$/.test(token)) {
      if (!token.startsWith('#')) words.push(token);
      continue;
    }
    if (depth === 0 && token === '{') blocks.push({ zones: words.map(zoneOf), plugins: [] });
    else if (depth === 1 && words.length > 0) blocks.at(-1)?.plugins.push(words);
    depth += Number(token === '{') - Number(token === '}');
    words = [];
  }
  return blocks;
}

export function readCorefile(text: string): CorefileFacts {
  const blocks = blocksOf(text);
  const argumentsOf = ({ plugins }: Block, plugin: string) =>
    plugins.filter(([name]) => name === plugin).map((words) => words.slice(1).map(zoneOf));
  const named = blocks.flatMap((block) =>
    argumentsOf(block, 'kubernetes')
      .flatMap((zones) => (zones.length > 0 ? zones : block.zones))
      .filter((domain) => domain && !/\.arpa$|[/:]/.test(domain))
      .map((domain) => ({ domain, isReached: block.zones.some((zone) => isInside(domain, zone)) })),
  );
  const passedOn = blocks.flatMap((block) => [
    ...argumentsOf(block, 'rewrite').flat(),
    ...argumentsOf(block, 'forward').flatMap(([from = '']) => (from ? [from] : block.zones)),
  ]);
  return {
    domains: unique(named.filter(({ isReached }) => isReached).map(({ domain }) => domain)),
    unreached: unique(named.filter(({ isReached }) => !isReached).map(({ domain }) => domain)),
    passedOn: unique(passedOn.filter((word) => /[a-z]\\?\.[a-z]/.test(word)).map((word) => word.replaceAll('\\', ''))),
    isPartial: /^\s*import\s|\{[$%]/m.test(text),
    reloads: blocks.some((block) => argumentsOf(block, 'reload').length > 0),
  };
}
