import { defineCheck, refOf } from '../../engine/index.ts';
import { conditionEvidence } from '../../facts/node-state.ts';
import { byHand, quote } from '../../fixes/index.ts';
import { eventEvidence, eventsOf, standingFailure } from '../../k8s/events.ts';
import { conditionOf } from '../../k8s/kinds/index.ts';
import { parseQuantity } from '../../k8s/quantity.ts';
import { MINUTE } from '../../text/index.ts';
import { claims } from './lib/subject.ts';

const FAILURES = ['ControllerResizeError', 'NodeResizeError', 'ModifyVolumeError'];

export const resizeFailed = defineCheck({
  id: 'storage-resize-failed',
  title: 'A volume was not enlarged or changed as its claim asks',
  explanation:
    'The claim stays Bound and its pods keep running, with the old size or attributes. Only a condition or an event says that ' +
    'the driver refused. It is a note for five minutes.',
  subject: claims,
  aspect: 'upkeep',
  *run(view, claim) {
    if (claim.status?.phase !== 'Bound') return;
    const [wanted, held] = [claim.spec?.resources?.requests?.storage, claim.status.capacity?.storage];
    const isShort = !!held && parseQuantity(wanted) > parseQuantity(held);
    const condition = FAILURES.map((type) => conditionOf(claim, type)).find((each) => each?.status === 'True');
    const event = standingFailure(
      isShort && !condition ? eventsOf(view, claim) : [],
      ({ reason = '' }) => reason.endsWith('ResizeFailed'),
      ({ reason = '' }) => /Resize(?:Successful|Required)$/.test(reason),
    );
    const message = (condition ?? event)?.message;
    if (message === undefined) return;
    yield {
      object: refOf(claim),
      severity: 'warning',
      confidence: 'confirmed',
      summary: `${isShort ? `It asks for ${wanted ?? ''} and still has ${held}: the resize` : 'The change to its volume'} failed with ${quote(message)}`,
      evidence: [
        ...(condition ? [conditionEvidence(view, condition)] : []),
        ...(event ? [eventEvidence(view, event)] : []),
      ],
      fixes: [byHand('Fix what the driver reports, or ask for a size and attributes that it can give')],
      grace: { since: condition?.lastTransitionTime ?? event?.firstTimestamp, ms: 5 * MINUTE },
    };
  },
});
