import { diagnoseFleet, type FleetQuestion } from '../../federation/diagnose.ts';
import { Service } from '../../k8s/kinds/index.ts';
import { UserError } from '../../text/index.ts';
import { notFound } from '../answer.ts';
import { text, texts, type CommandDefinition } from '../command.ts';
import { valueFlag } from '../flags.ts';
import { isLive } from '../live-flags.ts';
import { parseObject } from '../names.ts';
import { printReport } from '../session.ts';

function parseTarget(given: string | undefined): FleetQuestion['target'] {
  if (given === undefined) return undefined;
  const { kind, name } = parseObject(given, Service, '');
  if (!given.includes('/')) return { name };
  if (kind === 'Service' || kind === 'Ingress') return { kind, name };
  throw new UserError(
    `federation compares Ingresses and Services, and "${given}" is neither`,
    `To see how a hub propagated it, give its name alone: kubectl doctor federation ${name}`,
  );
}

/** A comma inside a glob's braces separates nothing. */
function parsePatterns(given: readonly string[]): string[] {
  const patterns = given.flatMap((list) => list.split(/,(?![^{]*\})/).map((pattern) => pattern.trim())).filter(Boolean);
  if (given.length === 0 || patterns.length > 0) return patterns;
  throw new UserError('--contexts names no context', "Give names or globs, as --contexts east,west or 'prod-*'.");
}

export const federationCommand: CommandDefinition = {
  usage: 'federation [name]',
  describe: "How do these clusters differ, and why didn't it propagate?",
  examples: [
    ["federation --contexts 'prod-*'", 'Compare Ingresses and Services'],
    ['federation web --baseline east', 'Hold the other clusters to one'],
    ['federation -f east.yaml -f west.yaml', 'Compare saved clusters'],
  ],
  options: {
    contexts: valueFlag('The contexts to compare: names or globs, with commas'),
    baseline: valueFlag('The context that is right; by default, the majority'),
    'ignore-key': valueFlag('Do not compare this key, or glob; repeatable'),
    'show-ignored': { type: 'boolean', describe: 'List the differences that were ignored' },
  },
  completes: 'Ingress',
  async run(args, session) {
    const target = parseTarget(text(args, 'name'));
    if (target && session.settings.selector) throw new UserError('-l cannot be used with a name', 'Drop one of them.');
    const live = isLive(session.settings);
    const baseline = text(args, 'baseline');
    const patterns = parsePatterns(texts(args, 'contexts'));
    const { openFleet } = await import('../federation/fleet.ts');
    const fleet = await openFleet(session, { patterns, baseline });
    const question: FleetQuestion = {
      target,
      baseline,
      scope: fleet.scope,
      sources: fleet.sources,
      ignore: session.settings.ignore,
      ignoreKeys: texts(args, 'ignore-key').filter(Boolean),
      showIgnored: args['show-ignored'] === true,
    };
    if (live) {
      const { answerFleetLive } = await import('../federation/live.ts');
      return answerFleetLive(session, fleet.choices, question);
    }
    const { report, blind, missing } = diagnoseFleet(await fleet.read(), question);
    if (missing) throw notFound(missing, 'any of these clusters');
    return printReport(session, report, blind);
  },
};
