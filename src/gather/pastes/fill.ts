import { Pod } from '../../k8s/kinds/index.ts';
import type { Snapshot } from '../../engine/index.ts';
import { UserError } from '../../text/index.ts';
import type { Contents } from '../files/contents.ts';
import type { Paste } from './paste.ts';

/** Adds a paste to what was read. Its objects are masked and reduced like any others. */
export function addPaste(contents: Contents, paste: Paste, file: string): void {
  const documents = [
    ...paste.objects.map((object) => ({ file, line: 1, text: JSON.stringify(object) })),
    ...paste.documents.map((lines) => ({
      file,
      line: lines[0]?.number ?? 1,
      text: lines.map(({ text }) => text).join('\n'),
    })),
  ];
  const before = contents.newestTime;
  for (const document of documents) {
    try {
      contents.onDocument(document);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      contents.caveats.push({ code: 'failed', what: `An object in ${file}`, reason: error.message });
    }
  }
  if (paste.time !== undefined) contents.newestTime = Math.max(before, paste.time);
  for (const read of paste.reads) contents.reads.push(read);
  for (const { request, tail } of paste.logs) contents.onLog(request, tail);
  contents.caveats.push(...paste.caveats);
}

const SHOWN = 'containers initContainers volumes nodeName nodeSelector tolerations serviceAccountName';

/** A check that needs more of a pod than a description shows says so, and does not take it for absent. */
export function markPartial(snapshot: Snapshot): Snapshot {
  const fields = [
    'metadata.labels',
    'metadata.annotations',
    'status',
    ...SHOWN.split(' ').map((field) => `spec.${field}`),
  ];
  snapshot.savedFields.set(Pod.id, fields);
  return snapshot;
}
