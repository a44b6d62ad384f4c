import type { Diagnosed } from '../../app/diagnose.ts';
import { statusOf } from '../../app/request.ts';
import { save } from '../../app/save.ts';
import { skippedLines, tally } from '../../report/wording.ts';
import { count, printable, quoteCommand } from '../../text/index.ts';
import { text } from '../arguments.ts';
import type { CommandDefinition } from '../command.ts';
import { LIVE_FLAGS, valueFlag } from '../flags.ts';
import { refuseLiveFlags } from '../live-flags.ts';
import { EXIT, print, printReport, type Session } from '../session.ts';

const STANDARD_OUTPUT = '-';

/** The command that asks the saved question again. */
function reopening({ settings, style }: Session, file: string, object: string | undefined, selector?: string): string {
  const flags = { '-l': selector, '--from': settings.from, '--probe': settings.probe !== 'connect' && settings.probe };
  const given = Object.entries(flags).flatMap(([flag, value]) => (value ? [flag, value] : []));
  return quoteCommand(['kubectl', 'doctor', ...(object ? [object] : []), '-f', file, ...given], style.shell);
}

function summary({ snapshot, report }: Diagnosed, file: string, reopen: string): string {
  const lines = [
    `Saved ${count(snapshot.size, 'object')} to ${file === STANDARD_OUTPUT ? 'standard output' : file}: ${tally(report)}.`,
    ...skippedLines(report.skipped).map((line) => `Skipped  ${line}`),
    'It holds names, labels, addresses and lines of logs. Read it before it leaves your organisation.',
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
  options: { 'fail-on': valueFlag('Exit 1 on: error, warning or never (default)') },
  without: LIVE_FLAGS,
  async run(args, session) {
    const { settings, terminal, caller } = session;
    refuseLiveFlags(settings, 'snapshot');
    const [file = '', object] = [text(args, 'file'), text(args, 'object')];
    const answer = await save({ ...settings, object, to: file === STANDARD_OUTPUT ? terminal.stdout : file }, caller);
    const said = summary(answer, file, reopening(session, file, object, text(args, 'selector')));
    if (file === STANDARD_OUTPUT) terminal.stderr.write(said);
    else if (settings.format === 'text') print(session, said);
    else await printReport(session, answer);
    // Saving a broken cluster is a success, unless the user asked otherwise.
    return EXIT[statusOf(answer, text(args, 'fail-on') ? settings.failing : [])];
  },
};
