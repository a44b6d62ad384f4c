import { createReadStream, existsSync } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { isIgnoredByAnnotation, isIgnoredByRule } from '../../engine/index.ts';
import { kindNamed } from '../../k8s/kinds/index.ts';
import { readLog } from '../../logs/read.ts';
import { reportOn } from '../../logs/report.ts';
import { UserError } from '../../text/index.ts';
import { text, type CommandDefinition } from '../command.ts';
import { valueFlag } from '../flags.ts';
import type { Logs } from '../live-logs.ts';
import { printReport, type Session } from '../session.ts';

const USAGE = 'Give a file, - for standard input, or TYPE/NAME such as pod/web or deploy/web.';

const FILE_PROBLEMS: Partial<Record<string, [problem: string, nextStep: string]>> = {
  ENOENT: ['there is no such file', USAGE],
  EISDIR: ['it is a folder', 'Name one file in it.'],
  EACCES: ['permission denied', 'Check who may read the file.'],
};

function refuseOtherFlags({ settings }: Session): void {
  const given = {
    '-f': settings.files.length > 0,
    '-l': settings.selector,
    '-A': settings.allNamespaces,
    '--watch': settings.watch,
    '--wait': settings.waitMs !== undefined,
  };
  const flag = Object.entries(given).find(([, value]) => value)?.[0];
  if (flag) throw new UserError(`${flag} cannot be used with logs`, USAGE);
}

async function readFile({ terminal, progress }: Session, path: string): Promise<Logs> {
  const name = path === '-' ? 'standard input' : path;
  if (path === '-' && terminal.stdin.isTTY) terminal.stderr.write('Paste the log, then press Ctrl-D.\n');
  else progress.show(`Reading ${name}`);
  const input = addAbortSignal(terminal.signal, path === '-' ? terminal.stdin : createReadStream(path));
  const reading = await readLog(input, name).catch((error: unknown) => {
    const { code = '', syscall, message } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    const [problem, nextStep] = FILE_PROBLEMS[code] ?? [message, USAGE];
    throw new UserError(`Cannot read ${name}: ${problem}`, nextStep);
  });
  if (reading.lines === 0 && reading.skipped.length === 0) {
    throw new UserError(
      `There is no text in ${name}`,
      'For a container that has restarted, try: kubectl logs --previous',
    );
  }
  return { readings: [reading], origin: { name } };
}

async function read(session: Session, source: string, container: string | undefined): Promise<Logs> {
  const type = /^([^/]+)\/[^/]+$/.exec(source)?.[1];
  if (type && kindNamed(type) && !existsSync(source)) {
    const { readLiveLogs } = await import('../live-logs.ts');
    return readLiveLogs(session, source, container);
  }
  if (container !== undefined) throw new UserError('-c picks a container of a live pod', 'Give TYPE/NAME, or drop -c.');
  return readFile(session, source);
}

export const logsCommand: CommandDefinition = {
  usage: 'logs <source>',
  aliases: ['log'],
  describe: 'What does this log say is wrong?',
  examples: [
    ['logs app.log', 'Diagnose a saved or pasted log; needs no cluster'],
    ['logs -', 'Read it from standard input'],
    ['logs deploy/web -c app', 'Read live pods, and their previous containers'],
  ],
  options: { container: valueFlag('Only this container of a live pod', { alias: 'c' }) },
  async run(args, session) {
    refuseOtherFlags(session);
    const { readings, origin, object } = await read(session, text(args, 'source') ?? '', text(args, 'container'));
    const { report, inconclusive } = reportOn(readings, origin);
    const findings = report.findings.filter(
      (finding) =>
        !isIgnoredByRule(session.settings.ignore, finding.id, finding.object) &&
        !isIgnoredByAnnotation(finding.id, object),
    );
    const ignored = report.findings.length - findings.length;
    return printReport(session, { ...report, findings, ignored }, inconclusive);
  },
};
