import { podPath, type ApiClient, type ForwardResult } from './api.ts';
import { openChannels } from './channels.ts';
import { unlessAborted } from './deadline.ts';
import type { ChannelRequest, Transport } from './transport.ts';

const dataChannel = 0;
const errorChannel = 1;
const portBytes = 2;

export function holdPortForward(
  transport: Transport,
  ...[target, { holdMs, untilAnswer, signal }]: Parameters<ApiClient['portForward']>
): Promise<ForwardResult> {
  const port = String(target.port);
  return transport.call({ lane: 'pod', isRead: false, signal }, async (attempt) => {
    let finish: (ending: Omit<ForwardResult, 'elapsedMs'>) => void = () => undefined;
    const ended = new Promise<Omit<ForwardResult, 'elapsedMs'>>((resolve) => (finish = resolve));
    let answered = false;
    const request: ChannelRequest = {
      url: transport.url(`${podPath(target)}/portforward`, { ports: port }),
      greetingBytes: portBytes,
      spdyProtocol: 'portforward.k8s.io',
      spdyStreams: [
        [errorChannel, { streamtype: 'error', port, requestid: '0' }],
        [dataChannel, { streamtype: 'data', port, requestid: '0' }],
      ],
      onData: (channel, data) => {
        if (channel === dataChannel) answered = true;
        else finish({ outcome: 'failed', message: data.toString().trim() });
        if (answered && untilAnswer) finish({ outcome: 'answered' });
      },
    };
    const { closed } = await openChannels(transport, request, attempt);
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
