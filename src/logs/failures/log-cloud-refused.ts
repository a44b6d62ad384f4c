import { cloudRefusalIn } from '../../vendors/cloud-refusals.ts';
import { unescape } from '../clean.ts';
import type { KnownFailure } from '../known-failure.ts';
import { listOf } from '../../text/index.ts';

export const cloudRefused: KnownFailure = {
  id: 'log-cloud-refused',
  title: 'A cloud refuses a call for lack of a right',
  explanation:
    "AWS, Google Cloud or Azure knows the caller, and its IAM does not allow the action. The finding names the identity and the action as the cloud gave them. Kubernetes' RBAC has no part in this.",
  signs: [
    ['not authorized to perform'],
    ['AccessDenied'],
    ['UnauthorizedOperation'],
    ['googleapi: Error 403'],
    ['PermissionDenied'],
    ['PERMISSION_DENIED'],
    ['IAM returned 40'],
    ['to perform action'],
  ],
  refine(_, text) {
    const refusal = cloudRefusalIn(text);
    return refusal && { identity: refusal.identity, action: refusal.action };
  },
  identity: ['identity'],
  advise({ action }, { quote, variants }) {
    const { cause = 'The cloud refuses a call', fix } = cloudRefusalIn(unescape(quote.text)) ?? {};
    const others = variants.flatMap((names) => (names.action && names.action !== action ? names.action : []));
    return {
      summary: cause,
      reasons: others.length > 0 ? [`It is also refused ${listOf(others, 8)}.`] : [],
      fixes: fix ? [fix] : [],
    };
  },
};
