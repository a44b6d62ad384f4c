import { byHand } from '../../fixes/index.ts';
import type { KnownFailure } from '../known-failure.ts';
import { re } from '../rule.ts';
import { untilStarted } from './lib/success.ts';

const PATH = String.raw`(?<path>/[\w./@+-]{1,200})`;
const PATH_USED = re`(?:open|mkdir|create|touch|chown|chmod|write|directory|file|denied|system)[^/]{0,30}?[ '"]${PATH}`;
const ANY_PATH = re`(?<![\w:/])${PATH}`;

export const fileNotWritable: KnownFailure = {
  id: 'log-file-not-writable',
  title: 'A program may not use a file',
  explanation:
    "The file system is read-only, or the file belongs to another user than the container's. Mount a volume there, or set fsGroup.",
  signs: [
    ['read-only file system', re`(?<readOnly>read-only)`],
    ['permission denied', re`^(?!.*(?:publickey|rpc error|for (?:table|schema|database|relation)))`],
  ],
  refine: (names, text) => {
    const path = (PATH_USED.exec(text) ?? ANY_PATH.exec(text))?.[1];
    return path && !/\b(?:warn(?:ing)?|info)\b/i.test(text) ? { ...names, path } : undefined;
  },
  identity: ['readOnly'],
  repeats: true,
  ...untilStarted,
  advise: ({ path = '', readOnly }) => ({
    summary: readOnly
      ? `The program cannot write ${path}: the file system is read-only`
      : `The program's user may not use ${path}`,
    fixes: [
      byHand(
        readOnly
          ? 'Mount a writable volume, such as an emptyDir, there'
          : "Set the pod's fsGroup or runAsUser to fit the file, or correct its mode",
      ),
    ],
  }),
};
