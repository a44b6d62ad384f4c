import { defineCheck, fromObject, refOf } from '../../engine/index.ts';
import { servingOf } from '../../facts/ingress/serving.ts';
import { listOf } from '../../text/index.ts';
import { OLD_NGINX_PREFIX, renameAnnotations, slipsOf } from './lib/annotations.ts';
import { ingresses } from './lib/subject.ts';

export const annotationMisspelt = defineCheck({
  id: 'ingress-annotation-misspelt',
  title: 'An annotation of an Ingress is misspelt',
  explanation:
    'Nothing validates annotation keys, so a slip silently turns a setting off; Traefik drops the whole Ingress if the slip ' +
    "is in a router setting. A key is reported only if it is within two letters of one that a known controller or cert-manager reads, or has ingress-nginx's " +
    'old prefix, and the right key is not there too. Rename it: the setting then takes effect.',
  subject: ingresses,
  aspect: 'upkeep',
  onManifests: true,
  *run(view, ingress) {
    const slips = slipsOf(view, ingress);
    if (slips.length === 0) return;
    const fatal = slips.some((slip) => slip.fatal);
    const keys = listOf(
      slips.map(({ key }) => key),
      2,
    );
    const mayBeRead =
      !servingOf(view, ingress).installs && slips.every(({ key }) => key.startsWith(`${OLD_NGINX_PREFIX}/`));
    yield {
      object: refOf(ingress),
      severity: fatal ? 'error' : 'warning',
      confidence: 'likely',
      summary: fatal
        ? `Traefik drops it over the misspelt annotation ${keys}`
        : `Nothing reads the misspelt annotation ${keys}`,
      evidence: slips.map(({ key, meant }) => fromObject(`${key} is not a known key; ${meant} is`)),
      unless: mayBeRead ? 'its controller is told to read that prefix' : undefined,
      fixes: [
        {
          summary: `Rename it to ${listOf(
            slips.map(({ meant }) => meant),
            2,
          )}`,
          risk: fatal ? 'safe' : 'disruptive',
          ...renameAnnotations(ingress, slips),
        },
      ],
    };
  },
});
