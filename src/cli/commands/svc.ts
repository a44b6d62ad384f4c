import { aboutServices } from '../../app/questions.ts';
import { answer } from '../answer.ts';
import { text } from '../arguments.ts';
import type { CommandDefinition } from '../command.ts';

export const svcCommand: CommandDefinition = {
  usage: 'svc [name]',
  aliases: ['service', 'services'],
  describe: "Why doesn't this Service answer? Why is its address pending?",
  examples: [
    ['svc web -n shop', 'Walk the path to one Service'],
    ['svc web --from deploy/api', 'Test its name and cluster IP too'],
    ['svc -A', 'Check every Service'],
  ],
  completes: 'Service',
  run: (args, session) => answer(session, aboutServices(text(args, 'name'))),
};
