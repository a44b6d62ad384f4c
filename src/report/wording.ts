import {
  isAboutNode,
  type Alert,
  cautionAbout,
  describeRef,
  type Finding,
  type Fix,
  groupBy,
  type Hop,
  type ObjectRef,
  type Relation,
  type Report,
  sameRef,
  type Severity,
  type Skipped,
  unique,
} from '../engine/index.ts';
import { count, listOf, uncapitalised } from '../text/index.ts';
import type { Style } from './style.ts';

export const HOP_MARKS: Record<Hop['status'], string> = { ok: '✔', warning: '!', failed: '✖', untested: '-' };
export const SEVERITY_MARKS: Record<Severity, string> = { error: '✖', warning: '!', info: 'i' };

const MOST_AFFECTED = 8;
const MOST_GAPS = 4;

/** A line that may end in "and 18 more". `all` is then the whole list, for a format that can open it. */
export interface Shortened {
  text: string;
  all?: string[];
}

export function headline(
  { object, summary, confidence, table }: Finding,
  style?: Pick<Style, 'namesContexts'>,
): string {
  // A table names the clusters itself.
  const place = style?.namesContexts && !table ? ` on ${object.context}` : '';
  return `${describeRef(object)}${place}: ${summary}${confidence === 'likely' ? ' (likely)' : ''}`;
}

export function affected({ affects, object }: Finding): Shortened {
  // Where its twins in other clusters are listed, the object itself would read as unaffected.
  const hasTwins = affects.some((ref) => sameRef(ref, object));
  const placeOf = ({ context }: ObjectRef) => (context === object.context && !hasTwins ? '' : ` on ${context}`);
  const all = [...(hasTwins ? [object] : []), ...affects].map((ref) => describeRef(ref) + placeOf(ref));
  return { text: listOf(all, MOST_AFFECTED), ...(all.length > MOST_AFFECTED && { all }) };
}

/** JSON says "mounts" of a ConfigMap or a Secret that is read into variables too. */
export const relationInWords = (relation: Relation): string => (relation === 'mounts' ? 'uses' : relation);

/** The other causes that fit as well, a line each. */
export function otherCauses({ alternatives = [] }: Finding): string[] {
  return alternatives.map(({ object, summary }) => `${describeRef(object)}: ${summary}`);
}

/** A risk that is only assumed is not shown as if it were known. */
export function fixTitle({ summary, risk, riskAssumed, source }: Fix): string {
  if (source) return `${summary} (from ${source}, which calls it ${risk})`;
  return riskAssumed ? summary : `${summary} (${risk})`;
}

/** A cluster may have hundreds of custom kinds. JSON names them all. */
const MOST_RESOURCES = 16;

/** "get on pods/log; list on nodes and storageclasses" */
function permissions(gaps: readonly Skipped[]): string {
  const needs = unique(gaps.map(({ needs = '' }) => needs));
  const byVerbs = groupBy(needs, (need) => need.slice(0, need.lastIndexOf(' ') + 1));
  const resources = (verbs: string, same: string[]) => same.map((need) => need.slice(verbs.length));
  const listed = [...byVerbs].map(([verbs, same]) => verbs + listOf(resources(verbs, same), MOST_RESOURCES));
  return listed.join('; ') + cautionAbout(needs.join());
}

/** A kind keeps its capital within a sentence, and these words do not. */
const PLAIN_OPENING =
  /^(?:The|Other|An?|Some|Your|Which|Whether|When|What|Given|Further|Each|Everything|\w+ (?:of|on|to|from|by|and)) /;

/** What several clusters lack alike is said once: "The context on east and west". */
function listOfGaps(whats: readonly string[]): string {
  const parts = whats.map((what) => /^(.*) on (\S+)$/.exec(what) ?? []);
  const [stem, other] = unique(parts.map(([, lead]) => lead ?? ''));
  if (stem && other === undefined)
    return `${stem} on ${listOf(
      parts.map(([, , context = '']) => context),
      MOST_GAPS,
    )}`;
  return listOf(
    whats.map((what, at) => (at > 0 && PLAIN_OPENING.test(what) ? uncapitalised(what) : what)),
    MOST_GAPS,
  );
}

/** A line for each reason, and one for all that was forbidden. */
export function skippedByReason(skipped: readonly Skipped[]): Shortened[] {
  const byReason = groupBy(skipped, ({ needs, reason }) => (needs ? undefined : reason));
  return [...byReason].map(([reason, gaps]) => {
    const what = listOfGaps(unique(gaps.map((gap) => gap.what)));
    const all = unique(gaps.flatMap((gap) => gap.alike ?? gap.what));
    const text = `${what}: ${reason ?? `forbidden: needs ${permissions(gaps)}`}`;
    return { text, ...(all.length > MOST_GAPS && { all }) };
  });
}

export const skippedLines = (skipped: readonly Skipped[]): string[] => skippedByReason(skipped).map(({ text }) => text);

/** What every run skips is named only with `--full`. */
export const gapsToShow = ({ skipped }: Report, { full }: Style): Shortened[] =>
  skippedByReason(skipped.filter(({ routine }) => !routine || full));

/** "1 error, 0 warnings" */
export function tally({ findings, ignored, inconclusive, changes, against }: Report): string {
  if (changes?.length === 0 && inconclusive) return 'The changes could not be read; inconclusive';
  if (changes) return count(changes.length, 'change') + (inconclusive ? '; inconclusive' : '');
  const of = (severity: Severity) =>
    findings.reduce((sum, each) => sum + (each.severity === severity ? 1 + (each.alike?.length ?? 0) : 0), 0);
  const parts = [count(of('error'), 'error'), count(of('warning'), 'warning')];
  if (against) {
    const { differences, standing } = against;
    const news = `${count(of('error'), 'new error')}, ${count(of('warning'), 'new warning')}`;
    parts.splice(0, 2, count(differences.length, 'difference'), news, `${standing.length} standing`);
  }
  if (of('info') > 0) parts.push(count(of('info'), 'note'));
  if (ignored > 0) parts.push(`${ignored} ignored`);
  const doubt = of('error') > 0 ? '; there may be more, as not all could be seen' : '; inconclusive';
  return parts.join(', ') + (inconclusive ? doubt : '');
}

/** Parts "Read the whole log: kubectl ..." from its command, which must not be wrapped or escaped. */
export function splitAtCommand(text: string, { inlineCommands = [] }: Finding): [lead: string, command?: string] {
  const command = inlineCommands.find((each) => text.endsWith(`: ${each}`));
  return command ? [text.slice(0, -command.length - 1), command] : [text];
}

/** The first that an alert has names its object. */
const NAMING_LABELS = [
  ...[
    'persistentvolumeclaim',
    'deployment',
    'statefulset',
    'daemonset',
    'job_name',
    'cronjob',
    'ingress',
    'poddisruptionbudget',
  ],
  ...['resourcequota', 'persistentvolume', 'horizontalpodautoscaler', 'workload', 'pod', 'service', 'node', 'instance'],
];

/** A line for each name: "KubePodNotReady on cart-0 and cart-1". */
export function alertLines({ alerts = [], object }: Finding): string[] {
  const placeOf = (alert: Alert) => {
    const { labels } = alert;
    const key = NAMING_LABELS.find((each) => labels[each]) ?? '';
    // The pod and the Service in an alert about a node are its exporter's.
    if (!isAboutNode(alert) || !['pod', 'service', 'instance'].includes(key)) return labels[key] ?? [];
    return labels.node ?? (object.kind === 'Node' ? object.name : labels.instance) ?? [];
  };
  return [...groupBy(alerts, ({ name }) => name)].map(([name, same]) => {
    const places = unique(same.flatMap(placeOf));
    return places.length > 0 ? `${name} on ${listOf(places)}` : name;
  });
}
