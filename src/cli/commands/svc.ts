import { statefulSetNames } from '../../checks/service/service-governing-missing.ts';
import { services } from '../../facts/subjects/services.ts';
import { Service } from '../../k8s/kinds/index.ts';
import { answer } from '../answer.ts';
import { text, type CommandDefinition } from '../command.ts';
import { parseObject } from '../names.ts';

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
  run(args, session) {
    const name = text(args, 'name');
    return answer(session, (namespace) =>
      name === undefined
        ? { subjects: [services, statefulSetNames], title: 'Services', mainKind: Service }
        : { target: parseObject(name, Service, namespace) },
    );
  },
};
