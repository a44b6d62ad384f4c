// Checked against external-secrets' pkg/controllers/externalsecret, and sealed-secrets' pkg/controller.
import { textAt } from '../../k8s/custom/details.ts';
import { detailsOf, type Operators } from './operator.ts';

export const secretMakers: Operators = {
  'ExternalSecret.external-secrets.io': {
    needs: { secretStoreRef: 'SecretStore', storeRef: 'SecretStore' },
    eventSaysMore: true,
    makesSecret(external) {
      const text = (key: string) => textAt(detailsOf(external), `spec.target.${key}`);
      return /^(?:Merge|None)$/.test(text('creationPolicy') ?? '')
        ? undefined
        : (text('name') ?? external.metadata.name);
    },
    errors: [
      {
        pattern: /Secret does not exist/,
        cause: 'the provider has no secret under the key that it asks for',
        remedy: 'Correct remoteRef.key, or create that secret at the provider',
      },
      {
        pattern: /target is owned by another ExternalSecret/,
        cause: 'another ExternalSecret owns the same Secret',
        remedy: 'Give each ExternalSecret a spec.target.name of its own',
      },
    ],
  },
  'SealedSecret.bitnami.com': {
    makesSecret: ({ metadata }) => metadata.name,
    errors: [
      {
        pattern: /no key could decrypt secret/,
        cause: "it was sealed with another cluster's key, or for another name or namespace",
        remedy: 'Seal it again with kubeseal against this cluster, under this name and namespace',
        steps: ["If the controller was installed anew, restoring its old key's Secret unseals all of them"],
      },
      {
        pattern: /Resource "([^"]+)" already exists and is not managed by SealedSecret/,
        cause: 'Secret $1 already exists, and is not its own',
        remedy: 'To let it overwrite Secret $1, annotate that with sealedsecrets.bitnami.com/managed=true',
      },
    ],
  },
};
