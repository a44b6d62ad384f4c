import { ingressArea } from '../../checks/ingress/index.ts';
import { Gateway, HTTPRoute, Ingress } from '../../k8s/kinds/index.ts';
import { answer } from '../answer.ts';
import { text, type CommandDefinition } from '../command.ts';
import { parseObject } from '../names.ts';

export const ingressCommand: CommandDefinition = {
  usage: 'ingress [name]',
  aliases: ['ingresses', 'ing'],
  describe: 'Why 404, 502, the wrong certificate, or no address?',
  examples: [
    ['ingress store -n shop', 'Walk the path to one Ingress, and send it a real request'],
    ['ingress httproute/store', 'Follow an HTTPRoute to its Gateway and its Services'],
    ['ingress -A', 'Check every Ingress, Gateway and HTTPRoute'],
  ],
  completes: 'Ingress',
  run(args, session) {
    const name = text(args, 'name');
    return answer(session, (namespace) => {
      if (name === undefined) return { subjects: ingressArea.subjects, title: 'Ingresses', mainKind: Ingress };
      const otherKinds = name.includes('/') ? [] : [HTTPRoute, Gateway];
      return {
        target: parseObject(name, Ingress, namespace),
        orElse: otherKinds.map((kind) => parseObject(name, kind, namespace)),
      };
    });
  },
};
