import { only } from '../../engine/collections.ts';
import { mergePatch } from '../../fixes/commands.ts';
import { byHand } from '../../fixes/fixes.ts';
import { GatewayClass } from '../../k8s/kinds/routing.ts';
import { nearest } from '../../text/nearest.ts';
import { refOf } from '../../engine/ref.ts';
import { listOf } from '../../text/words.ts';
import { defineCheck, type ProposedFix } from '../../engine/check.ts';
import { fromObject } from '../../engine/evidence.ts';
import { freshCondition, kubectlName } from './lib/gateway/references.ts';
import { gateways } from './lib/gateway/subjects.ts';

export const gatewayClassUnknown = defineCheck({
  id: 'gateway-class-unknown',
  title: 'A Gateway names a GatewayClass that does not exist',
  explanation:
    'No controller takes it, so it stays at "Waiting for controller" and none of its routes work. One that is still programmed ' +
    'from before the class went is a warning. Name a class that exists, or install the controller that brings it.',
  subject: gateways,
  aspect: 'availability',
  *run(view, gateway) {
    const asked = gateway.spec?.gatewayClassName ?? '';
    if (view.get(GatewayClass, undefined, asked)) return;
    const names = view.held(GatewayClass).map(({ metadata }) => metadata.name);
    const meant = nearest(asked, names) ?? only(names);
    const programmed = freshCondition(gateway, gateway.status?.conditions, 'Programmed')?.status === 'True';
    const fix: ProposedFix = meant
      ? {
          summary: `Use the class ${meant}`,
          risk: programmed ? 'disruptive' : 'safe',
          commands: [mergePatch(kubectlName(gateway), { spec: { gatewayClassName: meant } })],
          change: `set gatewayClassName to ${meant}`,
        }
      : byHand(
          'Name a GatewayClass that exists',
          `Set spec.gatewayClassName to one, or create GatewayClass ${asked} for your controller.`,
        );
    yield {
      object: refOf(gateway),
      severity: programmed ? 'warning' : 'error',
      confidence: 'confirmed',
      summary: `Its GatewayClass ${asked} does not exist`,
      evidence: [
        fromObject(names.length > 0 ? `GatewayClasses here: ${listOf(names, 6)}` : 'the cluster has no GatewayClass'),
      ],
      fixes: [fix],
    };
  },
});
