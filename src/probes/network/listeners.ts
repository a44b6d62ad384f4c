import ipaddr from 'ipaddr.js';
import { listeners, type Socket } from '../../k8s/probes/network.ts';
import { SECOND } from '../../text/index.ts';
import { defineRunner, NotTested } from '../runner.ts';

const LISTENING = /^\s*\d+: ([\dA-F]{8}|[\dA-F]{32}):([\dA-F]{4}) \S+ 0A /gm;

/** Reads /proc/net/tcp and tcp6, where an address is 32-bit words in the machine's order: little-endian. */
export function parseSockets(table: string): Socket[] {
  return [...table.matchAll(LISTENING)].map(([, hex = '', port = '']) => {
    const address = ipaddr.fromByteArray([...Buffer.from(hex, 'hex').swap32()]);
    return { address: ipaddr.process(address.toString()).toString(), port: parseInt(port, 16) };
  });
}

export const listenersRunner = defineRunner({
  probe: listeners,
  needs: 'get and create on pods/exec',
  async run({ namespace, pod, containers }, { client, signal }) {
    // Containers share the pod's network, so any one will do.
    for (const container of containers) {
      const command = ['cat', '/proc/net/tcp', '/proc/net/tcp6'];
      const result = await client.exec({ namespace, pod, container }, command, { timeoutMs: 10 * SECOND, signal });
      if (result.outcome === 'exited' && result.stdout.includes('local_address')) {
        return { sockets: parseSockets(result.stdout) };
      }
    }
    throw new NotTested('the image has no cat to read /proc with');
  },
});
