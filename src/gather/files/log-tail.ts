import { addAbortSignal } from 'node:stream';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { LOG_TAIL_LINES } from '../../k8s/probes/reads.ts';
import type { Input } from './inputs.ts';

const TAIL_BYTES = 65_536;

/**
 * Reads the end of a log. A bundle has thousands and few are asked for, so it is kept packed until the result
 * is called.
 */
export async function readTail(input: Input, signal: AbortSignal | undefined): Promise<() => string> {
  let [last, size]: [Buffer[], number] = [[], 0];
  for await (const chunk of (signal ? addAbortSignal(signal, input.open()) : input.open()) as AsyncIterable<Buffer>) {
    last.push(chunk);
    size += chunk.length;
    if (last.length > 16) last = [Buffer.concat(last).subarray(-TAIL_BYTES)];
  }
  const lines = Buffer.concat(last).subarray(-TAIL_BYTES).toString().split('\n');
  const tail = lines.slice(Number(size > TAIL_BYTES)).slice(-LOG_TAIL_LINES - 1);
  // As text, since each small buffer would keep a large one alive.
  const packed = deflateRawSync(tail.join('\n'), { level: 1 }).toString('latin1');
  return () => inflateRawSync(Buffer.from(packed, 'latin1')).toString();
}
