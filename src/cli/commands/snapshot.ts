import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Report, Snapshot, Subject } from '../../engine/index.ts';
import { kinds } from '../../k8s/kinds/index.ts';
import { skippedLines, tally } from '../../report/wording.ts';
import { count, printable, quoteCommand, UserError } from '../../text/index.ts';
import { answerOnce } from '../answer.ts';
import { text, type CommandDefinition } from '../command.ts';
import { openInquiry, type About } from '../inquiry.ts';
import { refuseLiveFlags } from '../live-flags.ts';
import { EXIT, exitStatus, print, printReport, type Session } from '../session.ts';
import { aboutAnything } from './sweep.ts';

const STANDARD_OUTPUT = '-';

/** A sweep passes over what healthy objects lead to. Whoever opens the snapshot may ask about any of them. */
const restOfTheNamespace: Subject<never> = {
  area: 'Other objects',
  kinds: [],
  all(view) {
    const listed = kinds.filter(({ namespaced, custom, onDemand }) => namespaced && !custom && !onDemand);
    view.each(listed, (kind) => view.held(kind, { namespace: view.scope.namespace }));
    return [];
  },
  load: () => undefined,
};

function aboutAllOf(object: string | undefined): About {
  const ask = aboutAnything(object);
  return (namespace) => {
    const about = ask(namespace);
    return object === undefined && 'subjects' in about
      ? { ...about, subjects: [...about.subjects, restOfTheNamespace] }
      : about;
  };
}

/** The command that asks the saved question again. */
function reopening({ settings, style }: Session, file: string, object: string | undefined, selector?: string): string {
  const flags = { '-l': selector, '--from': settings.from, '--probe': settings.probe !== 'connect' && settings.probe };
  const given = Object.entries(flags).flatMap(([flag, value]) => (value ? [flag, value] : []));
  return quoteCommand(['kubectl', 'doctor', ...(object ? [object] : []), '-f', file, ...given], style.shell);
}

function summary(snapshot: Snapshot, report: Report, file: string, reopen: string): string {
  const objects = [...snapshot.stores.values()].reduce((sum, store) => sum + store.all().length, 0);
  const lines = [
    `Saved ${count(objects, 'object')} to ${file === STANDARD_OUTPUT ? 'standard output' : file}: ${tally(report)}.`,
    ...skippedLines(report.skipped).map((line) => `Skipped  ${line}`),
    `Read it with: ${reopen}`,
  ];
  return `${lines.map(printable).join('\n')}\n`;
}

export const snapshotCommand: CommandDefinition = {
  usage: 'snapshot <file> [object]',
  describe: 'Save all that a diagnosis read, for someone without access',
  examples: [
    ['snapshot shop.snapshot -n shop', 'Save a namespace'],
    ['snapshot all.snapshot.gz -A', 'Save the cluster, compressed'],
    ['snapshot web.snapshot svc/web', 'Save what one object needs'],
  ],
  async run(args, session) {
    const { settings, terminal, progress } = session;
    refuseLiveFlags(settings, 'snapshot');
    const [file = '', object] = [text(args, 'file'), text(args, 'object')];
    if (file !== STANDARD_OUTPUT && settings.files.some((input) => resolve(input) === resolve(file))) {
      throw new UserError(`${file} is both what is read and what would be written`, 'Give the snapshot another name.');
    }
    const { snapshot, report, blind } = await answerOnce(session, await openInquiry(session, aboutAllOf(object)));
    const { snapshotText, writeSnapshot } = await import('../../gather/files/write-snapshot.ts');
    const said = summary(snapshot, report, file, reopening(session, file, object, text(args, 'selector')));
    if (file === STANDARD_OUTPUT) {
      progress.stop();
      await pipeline(Readable.from(snapshotText(snapshot)), terminal.stdout, { end: false, signal: terminal.signal });
      terminal.stderr.write(said);
    } else {
      await writeSnapshot(snapshot, file, terminal.signal);
      if (settings.format === 'text') print(session, said);
      else await printReport(session, report, blind);
    }
    // Saving a broken cluster is a success, unless the user asked otherwise.
    if (text(args, 'fail-on')) return exitStatus(session, report, blind);
    return blind ? EXIT.blind : EXIT.well;
  },
};
