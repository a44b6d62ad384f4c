import { UserError } from '../text/index.ts';
import type { ApiError } from './api-error.ts';
import type { ApiClient } from './api.ts';

type Connection = Pick<ApiClient, 'context' | 'server' | 'circumstances'>;

/** The server is there, or may be, and does not serve. */
export class NotServing extends UserError {}

/** Turns a failure that stops the whole run into a cause and a next step. */
export function explainFailure(error: ApiError, client: Connection): UserError {
  const { login = 'your login', expiredAt, proxy } = client.circumstances?.() ?? {};
  const notes = [client.context && `context ${client.context}`, proxy && `through the proxy ${proxy}`].filter(Boolean);
  const server = notes.length > 0 ? `${client.server} (${notes.join(', ')})` : client.server;
  const proxyStep = proxy && 'Check the proxy, which HTTPS_PROXY or proxy-url sets. NO_PROXY goes around the first.';
  const { message } = error;
  switch (error.failure) {
    case 'unreachable':
      return new UserError(
        `Cannot reach the API server at ${server}: ${message}`,
        proxyStep ?? 'Check that the cluster is running, and that your VPN or tunnel is up.',
      );
    case 'timeout':
      return new NotServing(
        `The API server at ${server} gave ${message}`,
        proxyStep ?? 'Check your VPN or firewall. If the server is only slow, add --request-timeout 60s.',
      );
    case 'unauthorized':
      return new UserError(
        `The API server at ${server} refused ${login}${expiredAt ? `, which expired on ${minuteOf(expiredAt)}` : ''}`,
        loginStep(login),
      );
    case 'tls':
      return new UserError(`No secure connection to ${server}: ${message}`, tlsStep(message));
    case 'bad-response':
      return new UserError(
        `${server} did not answer as a Kubernetes API server: ${message}`,
        'A proxy or login page may be in the way. Check the server address, your VPN and HTTPS_PROXY.',
      );
    case 'forbidden':
      if (message.includes('"system:anonymous"')) {
        return new UserError(`The API server at ${server} does not know who you are`, loginStep(login));
      }
      return new UserError(`Access denied: ${message}`, 'See what you may do with: kubectl auth can-i --list');
    case 'throttled':
      return new UserError(
        `The API server at ${server} is overloaded: ${message}`,
        'Try again shortly, or wait longer with --request-timeout 60s.',
      );
    case 'server-error':
    case 'gone':
      return new NotServing(
        `The API server at ${server} failed: ${message}`,
        "Try again. If it lasts, check the control plane with: kubectl get --raw '/readyz?verbose'",
      );
    case 'not-found':
    case 'rejected':
      return new UserError(
        `The API server at ${server} turned down a request: ${message}`,
        'Check the names and selectors that you gave, and the server address.',
      );
    case 'cancelled':
      return new UserError('The run was cancelled', 'Run the command again.');
  }
}

function minuteOf(date: Date): string {
  return `${date.toISOString().slice(0, 16).replace('T', ' at ')} UTC`;
}

function loginStep(login: string): string {
  if (login.includes('plugin')) return 'Log in to your provider again, and check that it is the right account.';
  if (login.includes('no login')) return 'Give the context a user, or pass --user or --token, with an https:// server.';
  if (login.includes('certificate')) return 'Renew the certificate, or get a fresh kubeconfig.';
  return 'Log in again, or get a fresh kubeconfig.';
}

function tlsStep(message: string): string {
  if (/wrong version number|packet length/.test(message)) {
    return 'That port does not speak TLS. Check the port, or use http:// for kubectl proxy.';
  }
  if (message.includes('alert')) return 'The server wants a valid client certificate. Get a fresh kubeconfig.';
  if (/expired|not yet valid/.test(message)) {
    return "Check this machine's clock. If it is right, renew the API server's certificate.";
  }
  if (message.includes('does not match')) {
    return 'Use an address that the certificate lists, or pass one of its names with --tls-server-name.';
  }
  return 'If the cluster was rebuilt, get a fresh kubeconfig. Otherwise name its authority with --certificate-authority.';
}
