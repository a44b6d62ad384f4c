import { Duplex } from 'node:stream';
import { podPath, type ApiClient, type ForwardResult } from './api.ts';
import { openChannels } from './channels.ts';
import { unlessAborted } from './deadline.ts';
import { openSpdy } from './spdy.ts';
import type { ChannelRequest, Transport } from './transport.ts';

const dataChannel = 0;
const errorChannel = 1;
const portBytes = 2;

type Target = Parameters<ApiClient['portForward']>[0];

function forwardRequest(transport: Transport, target: Target, onData: ChannelRequest['onData']): ChannelRequest {
  const port = String(target.port);
  return {
    url: transport.url(`${podPath(target)}/portforward`, { ports: port }),
    greetingBytes: portBytes,
    spdyProtocol: 'portforward.k8s.io',
    spdyStreams: [
      [errorChannel, { streamtype: 'error', port, requestid: '0' }],
      [dataChannel, { streamtype: 'data', port, requestid: '0' }],
    ],
    onData,
  };
}

export function holdPortForward(
  transport: Transport,
  ...[target, { holdMs, untilAnswer, spdy, signal }]: Parameters<ApiClient['portForward']>
): Promise<ForwardResult> {
  return transport.call({ lane: 'pod', isRead: false, signal }, async (attempt) => {
    let finish: (ending: Omit<ForwardResult, 'elapsedMs'>) => void = () => undefined;
    const ended = new Promise<Omit<ForwardResult, 'elapsedMs'>>((resolve) => (finish = resolve));
    let answered = false;
    const request = forwardRequest(transport, target, (channel, data) => {
      if (channel === dataChannel) answered = true;
      else finish({ outcome: 'failed', message: data.toString().trim() });
      if (answered && untilAnswer) finish({ outcome: 'answered' });
    });
    const { closed } = await (spdy ? openSpdy : openChannels)(transport, request, attempt);
    attempt.deadline.pause();
    const started = performance.now();
    const timer = setTimeout(() => finish({ outcome: answered ? 'answered' : 'held' }), holdMs);
    void closed.then((orderly) => finish({ outcome: orderly ? (answered ? 'answered' : 'closed') : 'dropped' }));
    try {
      const ending = await unlessAborted(ended, attempt.deadline.signal);
      return { ...ending, elapsedMs: Math.round(performance.now() - started) };
    } finally {
      clearTimeout(timer);
    }
  });
}

export function lendTunnel<Result>(
  transport: Transport,
  target: Target,
  use: (socket: Duplex) => Promise<Result>,
  { signal }: { signal?: AbortSignal },
): Promise<Result> {
  return transport.call({ lane: 'pod', isRead: false, signal }, async (attempt) => {
    const socket = new Duplex({
      read: () => undefined,
      write(data: Buffer, _encoding, done) {
        send(dataChannel, data);
        done();
      },
    }).on('error', () => undefined);
    const request = forwardRequest(transport, target, (channel, data) =>
      channel === dataChannel ? socket.push(data) : socket.destroy(new Error(data.toString().trim())),
    );
    const { closed, send } = await openSpdy(transport, request, attempt);
    attempt.deadline.expectMore();
    void closed.then(() => socket.push(null));
    return unlessAborted(use(socket), attempt.deadline.signal).finally(() => socket.destroy());
  });
}
