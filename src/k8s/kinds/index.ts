// Every kind that is known without discovery.
export * from './cert-manager.ts';
export * from './cluster.ts';
export * from './configuration.ts';
export * from './define-kind.ts';
export * from './fields.ts';
export * from './helm.ts';
export * from './hubs.ts';
export * from './known.ts';
export * from './learnt.ts';
export * from './load-balancers.ts';
export * from './network.ts';
export * from './pod.ts';
export * from './rbac.ts';
export * from './routing.ts';
export * from './secret.ts';
export * from './storage.ts';
export * from './workloads.ts';
