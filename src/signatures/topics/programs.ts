import { byHand } from '../../actions/index.ts';
import type { Names } from '../advice.ts';
import { GAP, re } from '../lib/patterns.ts';
import { untilStarted } from '../lib/success.ts';
import type { Sign } from '../sequence.ts';
import type { ErrorSignature } from '../signature.ts';

const VARIABLE = String.raw`(?<![\w-])["'$\x60]?(?<variable>[A-Z][A-Z\d_]{2,80})["'\x60]?`;
const NOUN = String.raw`(?:[Ee]nv(?:ironment)?(?: ?[Vv]ar(?:iable)?s?(?:\(s\))?)?|[Vv]ariables?)`;
/** Variables are told from other words by their capitals. */
const exact = (source: string) => new RegExp(source);

const UNSET = exact(
  String.raw`${VARIABLE}:?(?: ${NOUN})?(?: is| was| parameter(?: null or)?)? (?:not set|not defined|required|missing|unset|undefined|empty|must be (?:set|provided|defined|specified)|unbound variable)`,
);
const MISSING = exact(
  String.raw`(?:[Mm]issing|[Rr]equired|[Uu]ndefined)(?: required| mandatory)? ${NOUN}:? \[?${VARIABLE}`,
);

const VARIABLE_SIGNS: Sign[] = [
  ['missing', MISSING],
  ['required', MISSING],
  ['undefined', MISSING],
  ...['not set', 'not defined', 'required', 'missing', 'unset', 'is empty', 'must be ', 'unbound variable'].map(
    (cue): Sign => [cue, UNSET],
  ),
  ['missing value', exact(`required key ${VARIABLE} missing value`)],
  ['KeyError', exact(String.raw`KeyError(?::|\)?: key not found:) ${VARIABLE}`)],
  ['could not resolve placeholder', exact(`placeholder ${VARIABLE}`)],
  ['must specify', exact(`must specify ${VARIABLE}`)],
];

function isRequired(names: Names, text: string): Names | undefined {
  const optional =
    /\b(?:default(?:s|ing)?|using|falling back|fallback|skipping|disabl\w+|optional|ignor\w+|assuming|warn(?:ing)?|info|debug)\b|^[IW]\d{4} /i;
  const isLevel = /^(?:ERROR|FATAL|PANIC|CRITICAL)$/.test(names.variable ?? '');
  const looksLikeOne =
    names.variable?.includes('_') === true ||
    /env|variable|parameter|KeyError|placeholder|required key|(?:not|be) set/i.test(text);
  return looksLikeOne && !isLevel && !optional.test(text) && !text.includes('ReferenceError') ? names : undefined;
}

export const variableNotSet: ErrorSignature = {
  id: 'log-variable-not-set',
  title: 'A required variable is not set',
  explanation:
    'The program needs an environment variable that its pod does not give it. A variable that has a default, or that the program starts without, is no fault.',
  stage: 'own',
  signs: VARIABLE_SIGNS,
  refine: isRequired,
  repeats: true,
  ...untilStarted,
  advise: ({ variable = '' }) => ({
    summary: `The required variable ${variable} is not set`,
    fixes: [byHand(`Set ${variable} in the container's env, or in the ConfigMap or Secret that it reads`)],
  }),
};

export const wrongArchitecture: ErrorSignature = {
  id: 'log-wrong-architecture',
  title: 'A program is built for another processor',
  explanation: "The image was built for another architecture than the node's, or its entry script has no #! line.",
  stage: 'own',
  signs: [['exec format error']],
  advise: () => ({
    confidence: 'likely',
    summary: "The program is built for another processor than the node's",
    fixes: [
      byHand("Build the image for the node's architecture", 'If the entry point is a script, give it a #! line.'),
    ],
  }),
};

export const portUnavailable: ErrorSignature = {
  id: 'log-port-unavailable',
  title: 'A program cannot listen on its port',
  explanation:
    'Another container of the pod, or with hostNetwork another process on the node, has the port. Or it is below 1024 and the user is not root.',
  stage: 'own',
  signs: [
    ['address already in use'],
    ['EADDRINUSE'],
    ['already in use', re`\bport (?:\d{2,5} )?(?:is|was) already in use`],
    ['bind', re`bind(?:\(\) to \S{1,60} failed \(13)?: (?<denied>permission denied)`],
    ['listen EACCES', re`(?<denied>EACCES)`],
  ],
  refine: ({ denied }, text) => ({
    denied,
    port: /(?:(?:tcp[46]? |use |to |denied )\S{0,45}:|\bport )(\d{2,5})\b/i.exec(text)?.[1],
  }),
  repeats: true,
  ...untilStarted,
  advise: ({ denied, port }) => ({
    summary: `The program ${denied ? 'may not listen on' : 'finds another listening on'} ${port ? `port ${port}` : 'its port'}`,
    fixes: [
      byHand(
        denied
          ? "Listen on a port above 1023, and point the Service's targetPort at it"
          : 'Give one of the two another port',
      ),
    ],
  }),
};

const PATH = String.raw`(?<path>/[\w./@+-]{1,200})`;
const PATH_USED = re`(?:open|mkdir|create|touch|chown|chmod|write|directory|file|denied|system)[^/]{0,30}?[ '"]${PATH}`;
const ANY_PATH = re`(?<![\w:/])${PATH}`;

/** A file in the working directory. */
const FILE_HERE = re`\b(?:open|file|directory|creat\w+) ['"]?([\w-]{1,100}\.[a-z]{2,8})\b`;

export const fileNotWritable: ErrorSignature = {
  id: 'log-file-not-writable',
  title: 'A program may not use a file',
  explanation:
    "The file system is read-only, or the file belongs to another user than the container's. Mount a volume there, or set fsGroup.",
  stage: 'own',
  signs: [
    [
      'read-only file system',
      re`(?:(?<!\b(?:a|the) )|(?:can ?not|fail|error|unable)${GAP})(?<readOnly>read-only) file`,
    ],
    ['permission denied', re`^(?!.*(?:publickey|rpc error|for (?:table|schema|database|relation)))`],
  ],
  refine: (names, text) => {
    const path = (PATH_USED.exec(text) ?? ANY_PATH.exec(text) ?? FILE_HERE.exec(text))?.[1];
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

export const diskFull: ErrorSignature = {
  id: 'log-disk-full',
  title: 'A disk is full',
  explanation:
    "A volume or the node's disk has no space or no inodes left. From a file watcher, the same words mean that the node's inotify limit is reached.",
  stage: 'own',
  lasts: true,
  signs: [
    ['no space left on device'],
    ['disk is full'],
    ['disk quota exceeded'],
    ['not enough space on the disk'],
    ['flood stage disk watermark', re`watermark \S+ exceeded`],
  ],
  refine: (_, text) => ({ limit: /inotify|watch/i.test(text) ? 'inotify' : undefined }),
  repeats: true,
  advise: ({ limit }) => ({
    summary: limit ? "The node's limit on file watches is reached" : 'The disk that the program writes to is full',
    fixes: [
      limit
        ? byHand('Raise fs.inotify.max_user_watches on the node')
        : byHand('Grow the volume, or free space on it', 'If `df -h` shows room, it is out of inodes: see `df -i`'),
    ],
  }),
};

export const outOfMemory: ErrorSignature = {
  id: 'log-out-of-memory',
  title: 'A program ran out of memory',
  explanation: "The runtime reached its own heap limit, which may be far below the container's.",
  stage: 'own',
  signs: [['java.lang.OutOfMemoryError'], ['heap out of memory'], ['runtime: out of memory']],
  ...untilStarted,
  advise: () => ({
    summary: 'The program ran out of memory',
    fixes: [byHand("Raise the runtime's heap limit and the container's memory limit together, or find the leak")],
  }),
};

export const crashLogged: ErrorSignature = {
  id: 'log-crash',
  title: 'A program crashed',
  explanation:
    'The log ends in a panic or an uncaught exception, or an error is the last that the program says before it ends. Where that names a known failure, the failure is reported instead.',
  stage: 'other',
  signs: [
    ['panic: ', /^(?:\S{20,35} )?panic: /],
    ['fatal error: ', /^(?:\S{20,35} )?fatal error: /],
    ['panicked at', /thread 'main'/],
    ['exception in thread', /in thread "main"/],
    ['unhandled exception.', /Unhandled exception\. \w/],
    ['segmentation fault'],
  ],
  repeats: true,
  ...untilStarted,
  symptomWithin: 3,
  advise: () => ({ summary: 'The program crashed', fixes: [byHand('Go back to the last version that ran')] }),
};
