import { byHand } from '../../fixes/index.ts';
import type { Names } from '../diagnosis.ts';
import type { KnownFailure } from '../known-failure.ts';
import type { Sign } from '../rule.ts';
import { untilStarted } from './lib/success.ts';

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

export const variableNotSet: KnownFailure = {
  id: 'log-variable-not-set',
  title: 'A required variable is not set',
  explanation:
    'The program needs an environment variable that its pod does not give it. A variable that has a default, or that the program starts without, is no fault.',
  signs: VARIABLE_SIGNS,
  refine: isRequired,
  repeats: true,
  ...untilStarted,
  advise: ({ variable = '' }) => ({
    summary: `The required variable ${variable} is not set`,
    fixes: [byHand(`Set ${variable} in the container's env, or in the ConfigMap or Secret that it reads`)],
  }),
};
