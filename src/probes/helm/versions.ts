import type { Duplex } from 'node:stream';
import { Message } from '../../k8s/helm/protobuf.ts';
import { helm2Clients, tillerVersion, type TillerAnswer } from '../../k8s/probes/helm.ts';
import { unlessInvalid } from '../../engine/index.ts';
import { SECOND } from '../../text/index.ts';
import { defineRunner } from '../runner.ts';

const PATIENCE_MS = 4 * SECOND;
const LONGEST_ANSWER = 4096;
/** gRPC puts a flag and a length before each message, so these zeros are an empty request. */
const PREFIX_BYTES = 5;
const GET_VERSION = {
  ':method': 'POST',
  ':path': '/hapi.services.tiller.ReleaseService/GetVersion',
  'content-type': 'application/grpc',
  te: 'trailers',
};

const versionIn = (text: string) => /\bv(2\.\d+(?:\.\d+)?(?:-[\w.]+)?(?:\+unreleased)?)/.exec(text)?.[1];

/** The one call that tiller answers for a client of any version. It reads and changes nothing. */
async function askVersion(tunnel: Duplex, overTls: boolean): Promise<TillerAnswer> {
  const [http2, tls] = await Promise.all([import('node:http2'), import('node:tls')]);
  // Nothing is sent that a false server could use, so any certificate will do.
  const secure = overTls && tls.connect({ socket: tunnel, ALPNProtocols: ['h2'], rejectUnauthorized: false });
  const session = http2.connect(`${secure ? 'https' : 'http'}://localhost`, {
    createConnection: () => secure || tunnel,
  });
  let timer: NodeJS.Timeout | undefined;
  const answer = await new Promise<TillerAnswer>((resolve) => {
    let body = Buffer.alloc(0);
    let isTls = false;
    const finish = (outcome: TillerAnswer['outcome'], version?: string) => resolve({ outcome, version, tls: isTls });
    const end = () => {
      const version = unlessInvalid(() => versionIn(new Message(body.subarray(PREFIX_BYTES)).message(1).text(1)));
      finish(version ? 'answered' : 'refused', version);
    };
    timer = setTimeout(finish, PATIENCE_MS, 'silent');
    if (secure)
      secure
        .on('secureConnect', () => (isTls = true))
        .on('error', (error: Error) => {
          // Under TLS 1.2 the handshake itself ends where a client certificate is wanted.
          isTls ||= /alert/i.test(error.message);
          end();
        });
    session.on('error', end).on('close', end);
    const call = session.request(GET_VERSION).on('error', end).on('end', end);
    call.on('data', (data: Buffer) => {
      body = Buffer.concat([body, data]);
      if (body.length > LONGEST_ANSWER) finish('refused');
    });
    call.end(Buffer.alloc(PREFIX_BYTES));
  });
  clearTimeout(timer);
  session.destroy();
  return answer;
}

export const tillerVersionRunner = defineRunner({
  probe: tillerVersion,
  needs: 'create on pods/portforward',
  async run({ namespace, pod, port }, { client, signal }) {
    const ask = (overTls: boolean) =>
      client.tunnel({ namespace, pod, port }, (tunnel) => askVersion(tunnel, overTls), { signal });
    const plain = await ask(false);
    if (plain.outcome !== 'refused') return plain;
    const secure = await ask(true);
    return secure.tls ? secure : plain;
  },
});

export const helm2ClientsRunner = defineRunner({
  probe: helm2Clients,
  needs: 'nothing of the cluster',
  async run(_request, { signal }) {
    const [{ execFile }, { homedir }] = await Promise.all([import('node:child_process'), import('node:os')]);
    const versionOf = (program: string) =>
      new Promise<{ program: string; version: string }[]>((resolve) => {
        // Windows looks for a program in the current folder first, which may be anyone's.
        const options = { signal, timeout: PATIENCE_MS, cwd: homedir() };
        execFile(program, ['version', '--client', '--short'], options, (_error, printed) => {
          const version = printed.startsWith('Client:') ? versionIn(printed) : undefined;
          resolve(version ? [{ program, version }] : []);
        });
      });
    return { clients: (await Promise.all(['helm', 'helm2'].map(versionOf))).flat() };
  },
});
