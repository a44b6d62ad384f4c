import { subjects } from '../../checks/index.ts';
import { describeQuery, isKind, type Named, type Sweep } from '../../engine/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { UserError } from '../../text/index.ts';
import { answer } from '../answer.ts';
import { text, type CommandDefinition } from '../command.ts';
import type { About } from '../inquiry.ts';
import { parseObject, typeNamed } from '../names.ts';

/** Everything; or, as kubectl takes them, TYPE, TYPE/NAME or TYPE NAME. */
export function aboutAnything(type: string | undefined, name?: string): About {
  if (type === undefined) return () => ({ subjects, title: 'Everything', mainKind: Pod });
  const given = name === undefined ? type : `${type}/${name}`;
  const kind = typeNamed(given.split('/')[0] ?? '');
  const own = subjects.filter(({ kinds }) => kinds.some((each) => isKind(each, kind)));
  if (own.length === 0) {
    throw new UserError(`No check starts from a ${kind.kind}`, 'Name what uses it, or check all with: kubectl doctor');
  }
  const title = own[0]?.area ?? describeQuery(kind, {});
  return (namespace): Named | Sweep =>
    given.includes('/') ? { target: parseObject(given, kind, namespace) } : { subjects: own, title, mainKind: kind };
}

export const sweepCommand: CommandDefinition = {
  usage: '$0 [type] [name]',
  describe: 'What is wrong in this namespace, or with TYPE/NAME?',
  examples: [
    ['', 'Check the current namespace'],
    ['-A', 'Check the whole cluster'],
    ['deploy/web -n shop', 'Start from one object'],
    ['--wait 5m', 'Gate a deploy'],
  ],
  run: (args, session) => answer(session, aboutAnything(text(args, 'type'), text(args, 'name'))),
};
