import type { Action } from './action.ts';
import type { Alert } from './probe.ts';
import type { Ref, TypeMeta } from './ref.ts';
import type {
  Appendix,
  Command,
  Confidence,
  Evidence,
  Explanation,
  Fix,
  Hop,
  Measurement,
  Onset,
  Risk,
  Severity,
  Table,
} from './report.ts';
import type { ObjectWant } from './snapshot.ts';
import type { View } from './view.ts';

/**
 * What about an object a check judges. A symptom is explained only by faults in the aspect that it depends on.
 * availability: it does its job now (passes traffic, has its pods, is bound, is ready). address: its external address.
 * calls: the calls that its Ready pods make. speed: how long it takes to answer, which explains only waiting.
 * upkeep: anything else, which explains no symptom.
 */
export type Aspect = 'availability' | 'address' | 'calls' | 'speed' | 'upkeep';

/** What a fault is followed to, and folded into. */
export interface Dependency {
  ref: Ref;
  aspect: Aspect;
  /** Which of the faults there can bring this one about. By default, any. */
  accepts?: (cause: Fault) => boolean;
  /** The symptom repeats the cause's own words, so their times need not agree. */
  isProven?: boolean;
}

export function availabilityOf(ref: Ref): Dependency {
  return { ref, aspect: 'availability' };
}

export function addressOf(ref: Ref): Dependency {
  return { ref, aspect: 'address' };
}

export function callsOf(ref: Ref): Dependency {
  return { ref, aspect: 'calls' };
}

export function speedOf(ref: Ref): Dependency {
  return { ref, aspect: 'speed' };
}

/** A sort of thing that checks examine: Services, workloads, a connection. */
export interface Subject<T> {
  /** The subject's line in a sweep's report: "Services". Subjects may share one. */
  area: string;
  /** The kinds of Ref that it loads. */
  kinds: readonly TypeMeta[];
  /** The subject also loads the kinds that no subject names. */
  takesOtherKinds?: boolean;
  /** The subject only adds to what other subjects say of its kinds, as a project's rule does. */
  isExtra?: boolean;
  /** The subject's refs name no object of the cluster, so they are never listed under `affects`. */
  abstract?: boolean;
  /** What a sweep of `view.scope` examines. */
  all(view: View): Ref[];
  /** The reads that its checks nearly always come to. For a named object they are made in the first round. */
  expects?(ref: Ref): ObjectWant[];
  /** Undefined where there is no such object. */
  load(view: View, ref: Ref): T | undefined;
  /** The hops shown when it is asked about by name. */
  path?(view: View, item: T): Hop[];
  /** Whether its path left untested just what was asked, so that finding nothing is no answer. */
  isInconclusive?(view: View, item: T): boolean;
  /** Whether it gives no sign at all, good or bad, and so earns no tick in a sweep. `text` follows their number. */
  silence?: { holds(view: View, item: T): boolean; text: string };
  /** Lists that follow the findings, such as the errors that nothing explains. */
  appendices?(view: View, item: T): Appendix[];
  /** What is worth knowing of it even where nothing fails, and is said only then. */
  remarks?(view: View, item: T): string[];
  /** What is always examined along with it, as an Ingress's Services are. */
  dependencies?(view: View, item: T): Dependency[];
  /** The command that examines it again; `kubectl doctor TYPE/NAME` by default. It reads only with `view.peek`. */
  verify?(ref: Ref, view: View): Command;
}

export interface ProposedFix extends Pick<Fix, 'summary' | 'steps' | 'source' | 'caution'> {
  /** In order. None where no single right change is known. */
  actions: Action[];
  /** The least risk, where the check knows more than the actions show. */
  risk?: Risk;
  /** The change as one would make it in the object's source, "set targetPort to 8080", where an owner would undo it. */
  change?: string;
  /** What the actions change, where that is not the fault's object. */
  target?: Ref;
  /** The fix's value is only the best candidate, so a finding whose first fix it is can be no more than likely. */
  isGuess?: boolean;
}

/** What a check reports. Folding turns faults into findings. */
export interface Fault {
  /** The thing to change. Where that is not what was examined, the latter goes under `affects`. */
  object: Ref;
  /** Faults of one check, object and key are one finding. */
  key?: string;
  /** The id of the check whose fault this is too, where that check reports it under another id. */
  sameAs?: string;
  /**
   * Objects of one namespace whose faults have the same check and `cause` get one finding, which fixes them all.
   * That finding has the object and the summary given here, if any, and these fixes first. With `together`, the cause
   * lies outside any namespace: many such faults are a finding on the cluster, with that summary.
   * With `isMessage`, the cause is what the objects say: many such faults are one finding in whichever namespaces they are.
   */
  shared?: { cause: string; together?: (many: number) => string; isMessage?: boolean } & Partial<
    Pick<Fault, 'object' | 'summary' | 'fixes'>
  >;
  severity: Severity;
  confidence: Confidence;
  summary: string;
  evidence: Evidence[];
  /** The finding's evidence begins with a sentence for each. */
  measurements?: Measurement[];
  /** What would excuse it, where the objects that would show that can't be read. It is then no more than likely. */
  unless?: string;
  /** The best first. */
  fixes: ProposedFix[];
  affects?: Ref[];
  /** The finding that this fault is folded into lists them. */
  alerts?: readonly Alert[];
  table?: Table;
  /** The question that shows whether it is fixed, where what was examined may be gone by then. */
  verify?: Command;
  /** In a forecast, where that is not at once. */
  when?: Onset;
  /** When it began, where the check knows better than the conditions and events of its objects. */
  since?: string;
  /** What a log shows of when it began. Two faults with these are one only if they failed together. */
  timing?: {
    /** From then until `failingFrom`, it is known not to have failed. */
    quietFrom: number;
    failingFrom: number;
    /** How long a cause may take to show in it. */
    slackMs: number;
  };
  /** The fault may be work in progress: only a note until it has lasted this long, or as long as `--grace` says. */
  grace?: { since: string | undefined; ms: number };
  /** The fault is a symptom of any fault found in these, and is reported only if there is none. May name its own object. */
  dependsOn?: Dependency[];
  /** Orders faults that weigh the same otherwise, the lowest first. */
  place?: number;
  /** The fault was found in text that was given beside the objects, and no object's log. */
  inGivenText?: {
    /** Whether a fault of the objects already says the same. */
    isToldBy(other: Fault, check: Check): boolean;
    /** Whether the text is known to be about that fault's object. */
    isAbout(other: Fault): boolean;
  };
  /** Any other fault with the same object says more, and takes its place. */
  general?: boolean;
  /** Evidence that the cause's finding gains when this fault is folded or merged into it. */
  passOn?: Evidence[];
  /** A note that still explains symptoms, as a workload that was scaled to zero on purpose does. */
  intended?: boolean;
  /**
   * A note only as long as nothing needs the object: it takes the severity of the worst symptom that it explains.
   * The symptoms of the objects in `except` do not count.
   */
  untilNeeded?: {
    except?: Ref[];
    /** While nothing needs it, it is not even a note. */
    isHidden?: boolean;
  };
}

/**
 * Something wrong that has several possible causes, such as a container that keeps ending. Its checks are tried in the
 * order of their list, and the first that gives a fault explains it, so that one symptom is one finding.
 */
export interface Symptom<Case, Item = unknown> {
  of: Subject<Item>;
  find(view: View, item: Item): readonly Case[];
  /** Adds what all its faults say alike. */
  complete?(view: View, found: Case, fault: Fault): Fault;
  /** The symptom's later checks assume that the earlier ones were ruled out, so a read that fails ends them all. */
  byElimination?: boolean;
}

export interface Check<T = unknown> extends Explanation {
  /** What `run` is given: each object of a subject, or each case of a symptom. */
  subject: Subject<T> | Symptom<T>;
  aspect: Aspect;
  /** The check's faults may say that something is broken, and not why. */
  namesNoCause?: 'always' | 'unless confirmed';
  /** The check needs no status, so it also runs on manifests that were never applied. */
  onManifests?: boolean;
  run(view: View, item: T): Iterable<Fault> | Fault | undefined;
}

/** The checks of a symptom judge availability, unless they say otherwise. */
export function defineCheck<T>(check: Check<T> | (Omit<Check<T>, 'aspect'> & { subject: Symptom<T> })): Check {
  return { aspect: 'availability', ...check };
}

export function namesNoCause(check: Check, { confidence }: Fault): boolean {
  return check.namesNoCause === 'always' || (check.namesNoCause !== undefined && confidence !== 'confirmed');
}

export function subjectOf({ subject }: Check): Subject<unknown> {
  return 'of' in subject ? subject.of : subject;
}

/** What runs as one task: a check alone, or all the checks of a symptom, which are tried in their order. */
export function taskOfCheck(check: Check): Check | Symptom<unknown> {
  return 'of' in check.subject ? check.subject : check;
}

/** A folder of checks, with the subjects that it introduces. */
export interface Area {
  subjects: readonly Subject<unknown>[];
  checks: readonly Check[];
  /** Checks of a symptom that other areas explain too. They are tried after those of every area. */
  lastResorts?: readonly Check[];
}
