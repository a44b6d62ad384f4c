import { resolve } from 'node:path';
import type { Connection } from '../engine/index.ts';
import type { ApiClient, ConnectionFlags } from '../kube/api.ts';
import type { Caller } from './request.ts';

export async function openClient({ env, progress }: Caller, flags: ConnectionFlags): Promise<ApiClient> {
  const { connect } = await import('../kube/connect.ts');
  return connect(flags, env, { onPrompt: () => progress() });
}

/** The flags that printed commands carry. A token or password is never among them. */
export function printedConnection(flags: ConnectionFlags, context: string): Connection {
  const absolute = (path: string | undefined) => path && resolve(path);
  const candidates: (readonly [string, string | undefined])[] = [
    ['--kubeconfig', absolute(flags.kubeconfig)],
    ['--context', context],
    ['--cluster', flags.cluster],
    ['--user', flags.user],
    ['--server', flags.server?.replace(/\/\/[^/]*@/, '//')],
    ['--certificate-authority', absolute(flags.certificateAuthority)],
    ['--tls-server-name', flags.tlsServerName],
    ['--insecure-skip-tls-verify', flags.insecureSkipTlsVerify ? 'true' : undefined],
    ['--client-certificate', absolute(flags.clientCertificate)],
    ['--client-key', absolute(flags.clientKey)],
    ['--as', flags.as],
    ['--as-uid', flags.asUid],
    ...(flags.asGroup ?? []).map((group) => ['--as-group', group] as const),
    ...(flags.asUserExtra ?? []).map((extra) => ['--as-user-extra', extra] as const),
  ];
  return candidates.flatMap(([flag, value]) => (value ? [[flag, value] as const] : []));
}
