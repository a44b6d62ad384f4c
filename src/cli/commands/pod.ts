import { workloadArea } from '../../checks/workload/index.ts';
import { Pod } from '../../k8s/kinds/index.ts';
import { answer } from '../answer.ts';
import { text, type CommandDefinition } from '../command.ts';
import { parseObject } from '../names.ts';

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
  run(args, session) {
    const name = text(args, 'name');
    return answer(session, (namespace) =>
      name === undefined
        ? { subjects: workloadArea.subjects, title: 'Pods', mainKind: Pod }
        : { target: parseObject(name, Pod, namespace) },
    );
  },
};
