import { refOf, type ProposedFix } from '../engine/index.ts';
import { Service } from '../k8s/kinds/index.ts';
import { patch } from './commands.ts';

export function crossNodes(service: Service, field: string, summary: string): ProposedFix {
  const commands = [patch(refOf(service), { spec: { [field]: 'Cluster' } })];
  return { summary, risk: 'disruptive', commands, change: `set ${field} to Cluster` };
}
