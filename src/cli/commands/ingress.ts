import { aboutIngresses } from '../../app/questions.ts';
import { answer } from '../answer.ts';
import { text } from '../arguments.ts';
import type { CommandDefinition } from '../command.ts';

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
  run: (args, session) => answer(session, aboutIngresses(text(args, 'name'))),
};
