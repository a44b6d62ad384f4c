import type { Catalog, Outcome } from '../../engine/index.ts';
import { diagnoseFleet, type FleetQuestion } from '../../federation/diagnose.ts';
import { Service } from '../../k8s/kinds/index.ts';
import { UserError } from '../../text/index.ts';
import { notFound, parseObject } from '../names.ts';
import type { Caller } from '../request.ts';
import { openFleet, type FleetRequest } from './fleet.ts';

export interface CompareRequest extends FleetRequest, Pick<FleetQuestion, 'ignoreKeys' | 'showIgnored'> {
  /** NAME or TYPE/NAME; none for all. */
  name?: string;
}

function parseTarget(catalog: Catalog, given: string | undefined): FleetQuestion['target'] {
  if (given === undefined) return undefined;
  const { kind, name } = parseObject(catalog, given, Service, '');
  if (!given.includes('/')) return { name };
  if (kind === 'Service' || kind === 'Ingress') return { kind, name };
  throw new UserError(
    `federation compares Ingresses and Services, and "${given}" is neither`,
    `To see how a hub propagated it, give its name alone: kubectl doctor federation ${name}`,
  );
}

export async function openComparison(request: CompareRequest, caller: Caller) {
  const target = parseTarget(request.catalog, request.name);
  if (target && request.selector) throw new UserError('-l cannot be used with a name', 'Drop one of them.');
  const fleet = await openFleet(request, caller);
  const question: FleetQuestion = { ...request, target, scope: fleet.scope, sources: fleet.sources };
  return { fleet, question };
}

/** Compares clusters, or files, once. */
export async function compareClusters(request: CompareRequest, caller: Caller): Promise<Outcome> {
  const { fleet, question } = await openComparison(request, caller);
  const outcome = diagnoseFleet(await fleet.read(), question);
  if (outcome.missing) throw notFound(outcome.missing, 'any of these clusters');
  return outcome;
}
