import { aboutAnything } from '../../app/questions.ts';
import { answer } from '../answer.ts';
import { text } from '../arguments.ts';
import type { CommandDefinition } from '../command.ts';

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
