import { byHand } from '../../fixes/index.ts';
import { about } from '../advice.ts';
import type { KnownFailure } from '../known-failure.ts';
import { IS, qualified, re } from '../rule.ts';

export const ingressClassIgnored: KnownFailure = {
  id: 'log-ingress-class-ignored',
  title: 'An ingress controller ignores an Ingress',
  explanation:
    "The Ingress has no class, or one that is not this controller's. That is right if another controller serves it; if none does, it gets no address and answers 404.",
  signs: [['error while validating ingress class', re`\bingress${IS}${qualified('ingress')}`]],
  recovery: [
    ['found valid IngressClass', re`\bingress${IS}${qualified('ingress')}`],
    ['creating ingress', re`\bingress${IS}${qualified('ingress')}`],
  ],
  advise: ({ ingress = '' }) => ({
    severity: 'warning',
    confidence: 'likely',
    summary: `The controller ignores Ingress ${ingress}, whose class is missing or not its own`,
    fixes: [byHand("Set spec.ingressClassName to this controller's class, unless another controller serves it")],
    ...about('Ingress', ingress),
  }),
};
