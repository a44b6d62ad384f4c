import { hostPort, parseHostPort } from '../../k8s/network/addresses.ts';
import { timedLookups } from '../../k8s/probes/numbers.ts';
import { SECOND } from '../../text/index.ts';
import { defineRunner, NotTested } from '../runner.ts';

const TIMEOUT_MS = 20 * SECOND;

/** All at once, so that the slowest alone is waited for. The kernel's uptime is the one clock that every image has. */
const SCRIPT = `if command -v getent >/dev/null; then ask='getent hosts'; elif command -v nslookup >/dev/null; then ask='nslookup -type=a'; else exit 127; fi
for turn in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
  (read -r began rest </proc/uptime; $ask "$1" >/dev/null 2>&1; code=$?; read -r ended rest </proc/uptime; echo "$began $ended $code") &
done
wait`;

export const lookupsRunner = defineRunner({
  probe: timedLookups,
  needs: 'get and create on pods/exec',
  async run({ host, ...target }, { client, signal }) {
    if (!parseHostPort(hostPort(host, 53))) throw new NotTested('the name is no host');
    const result = await client.exec(target, ['sh', '-c', SCRIPT, 'sh', host], { timeoutMs: TIMEOUT_MS, signal });
    const lines = 'stdout' in result ? [...result.stdout.matchAll(/^([\d.]+) ([\d.]+) (\d+)$/gm)] : [];
    if (lines.length === 0)
      throw new NotTested(`${target.pod} has no shell with getent or nslookup, or no lookup ended`);
    const lookups = lines.map(([, began, ended, code]) => ({
      ms: Math.round((Number(ended) - Number(began)) * SECOND),
      isAnswered: code === '0',
    }));
    return { lookups };
  },
});
