import { ago } from '../../support/diagnose.ts';

export const BOOKS = 'books.example.com/v1';

export const condition = (type, status, reason?, message?, fields = {}) => ({
  ...{ type, status, reason, message, lastTransitionTime: ago(1800) },
  ...fields,
});

export const ready = condition('Ready', 'True');
export const notReady = (reason, message?, fields?) => condition('Ready', 'False', reason, message, fields);

/** A list stands for its conditions. */
export function custom(apiVersion, kind, name, status?, { spec, ...metadata } = {}) {
  return {
    apiVersion,
    kind,
    metadata: { name, ...metadata },
    spec,
    status: Array.isArray(status) ? { conditions: status } : status,
  };
}

export const ledger = (status?, fields?) => custom(BOOKS, 'Ledger', 'main', status, fields);

export const ownedBy = ({ apiVersion, kind, metadata: { name } }) => ({
  ownerReferences: [{ apiVersion, kind, name, controller: true }],
});

/** A workload's objects, with an owner above the first. */
export const under = (owner, [top, ...rest]) => [{ ...top, metadata: { ...top.metadata, ...ownedBy(owner) } }, ...rest];

export const affected = ({ findings: [{ affects }] }) => affects.map(({ kind, name }) => `${kind}/${name}`);
export const chain = ({ findings: [{ chain }] }) => chain.map(({ kind }) => kind);
export const severities = ({ findings }) => findings.map(({ severity }) => severity);
