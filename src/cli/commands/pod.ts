import { aboutPods } from '../../app/questions.ts';
import { answer } from '../answer.ts';
import { text } from '../arguments.ts';
import type { CommandDefinition } from '../command.ts';

export const podCommand: CommandDefinition = {
  usage: 'pod [name]',
  aliases: ['pods', 'po'],
  describe: "Why won't it schedule, start or stay up?",
  examples: [
    ['pod', 'Every workload and autoscaler in the namespace'],
    ['pod deploy/web', 'How far its pods get, and what stops them'],
    ['pod cronjob/report', 'Why its last run failed'],
  ],
  completes: 'Pod',
  run: (args, session) => answer(session, aboutPods(text(args, 'name'))),
};
