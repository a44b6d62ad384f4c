import { nearest, uncapitalised } from '../text/index.ts';
import { Agenda, type TaskOutcome } from './agenda.ts';
import { Areas, withTroubleOffPath } from './areas.ts';
import { type Catalog, subjectsOf } from './catalog.ts';
import { unique } from './collections.ts';
import { type AnySubject, Examination, type FoundFault } from './examination.ts';
import { asEditOfSource, type FindingSetting, toFinding } from './finding.ts';
import { type Cause, fold } from './fold.ts';
import { joinedWithText } from './given-text.ts';
import { applyGrace, isOfUnknownAge } from './grace.ts';
import { Graph } from './graph.ts';
import { History } from './history.ts';
import { isIgnored } from './ignore.ts';
import type { Named, Question, Sweep } from './question.ts';
import { compareFindings, toReport } from './rank.ts';
import { describeRef, isKind, type Ref } from './ref.ts';
import type { Appendix, Command, Hop, Report } from './report.ts';
import { unite } from './shared-causes.ts';
import type { Snapshot, Want } from './snapshot.ts';
import { View } from './view.ts';

const MOST_REMARKS = 5;
const MOST_RULED_OUT = 4;

export interface Outcome {
  report: Report;
  /** The named object, or the main kind, could not be read. */
  blind: boolean;
  /** A sweep found no object to examine. */
  isEmpty?: boolean;
  /** The named object, or the namespace, doesn't exist. */
  missing?: { target: Ref; nearest: string | undefined };
}

/** Answers one question from one snapshot. Call `advance` until it wants nothing more, then `conclude`. */
export class Diagnosis {
  readonly #snapshot: Snapshot;
  readonly #question: Question;
  readonly #catalog: Catalog;
  readonly #view: View;
  readonly #graph: Graph;
  readonly #agenda: Agenda;
  readonly #examination: Examination;
  readonly #areas = new Areas();
  #title: string;
  #path: Hop[] = [];
  readonly #appendices: Appendix[] = [];
  readonly #remarks = new Set<string>();
  /** A sweep met something that it could not judge, so that finding nothing else is no answer. */
  #isUnclear = false;
  #verify: (() => Command | undefined) | undefined;
  #blind = true;
  #isEmpty = true;
  #missing: Outcome['missing'];
  #causes: Cause[] | undefined;
  #united: Cause[] | undefined;
  #judged: { report: Omit<Report, 'schemaVersion'>; history: History } | undefined;

  constructor(snapshot: Snapshot, question: Question, catalog: Catalog) {
    this.#catalog = catalog;
    this.#snapshot = snapshot;
    this.#question = question;
    this.#view = new View(snapshot, question.scope, question.connection);
    this.#graph = new Graph(this.#view, catalog.relations);
    this.#agenda = new Agenda(this.#view);
    this.#examination = new Examination(this.#view, catalog, this.#agenda, this.#areas);
    const { about, scope } = question;
    if ('target' in about) {
      this.#title = about.title ?? describeRef(about.target);
      this.#agenda.add(this.#title, () => this.#startFrom(about));
    } else {
      this.#title = `${about.title} in ${scope.namespace ?? (this.#view.origin === 'cluster' ? 'all namespaces' : 'the input')}`;
      this.#sweep(about);
    }
  }

  /** Goes as far as the snapshot allows, and says what it lacks to go further. */
  advance(): Want[] {
    const wants = this.#agenda.advance();
    if (wants.length > 0) return wants;
    if (!this.#united) {
      // Only once all faults are known can it be asked what they share.
      const setting = { view: this.#view, traits: this.#catalog.traits, snapshot: this.#snapshot };
      const shown = this.#fold().filter((cause) => !this.#isIgnored(cause));
      new Agenda(this.#view).attempt('Shared causes', () => (this.#united = unite(shown, setting)));
      const more = this.#view.takeWants();
      if (more.length > 0) return more;
    }
    return this.#judge().history.advance();
  }

  #fold(): Cause[] {
    const { now, scope } = this.#view;
    if (this.#causes) return this.#causes;
    const raised = this.#question.choose?.(this.#examination.raised) ?? this.#examination.raised;
    // What fails along with a fault is no other activity.
    const failing = () => raised.flatMap(({ fault, examined }) => [fault.object, examined, ...(fault.affects ?? [])]);
    const isUndated = this.#snapshot.provenance.datedBy && isOfUnknownAge(failing(), this.#snapshot.provenance);
    const graced = (found: FoundFault) => ({ ...found, fault: applyGrace(found.fault, now, scope.graceMs, isUndated) });
    const isAsked = ({ members, symptoms }: Cause) =>
      !scope.alerts || [...members, ...symptoms].some(({ fault }) => fault.alerts);
    return (this.#causes = joinedWithText(fold(raised.map(graced))).filter(isAsked));
  }

  conclude(): Outcome {
    const { report, history } = this.#judge();
    const told = { ...report, findings: history.findings, skipped: [...report.skipped, ...history.gaps] };
    // A log alone has no time of capture, and nobody expects it to hold objects.
    if (this.#snapshot.size === 0 && this.#view.origin === 'dump' && !this.#view.scope.sweep) {
      delete told.takenAt;
      told.skipped = told.skipped.filter(({ code }) => code !== 'not-in-input');
    }
    const isEmpty = this.#view.scope.sweep && this.#isEmpty;
    return {
      report: toReport(told, this.#snapshot.redactor, [this.#snapshot]),
      blind: this.#blind || (this.#leftSomethingOut() && report.findings.every(({ severity }) => severity === 'info')),
      isEmpty,
      missing: this.#missing,
    };
  }

  /** Whether something that was given or asked for went unjudged, and could hold the fault. */
  #leftSomethingOut(): boolean {
    const { scope, hasMissed, gaps } = this.#view;
    const isInScope = (namespace: string) => !namespace || namespace === (scope.namespace ?? namespace);
    const { unusedIn = [] } = this.#snapshot.provenance;
    return this.#isUnclear || hasMissed || unusedIn.some(isInScope) || gaps.some(({ code }) => code === 'crashed');
  }

  /** All that the checks found, before the fold. */
  get raised(): readonly FoundFault[] {
    return this.#examination.raised;
  }

  /** The faults behind the findings, with their fixes as data. */
  get faults(): FoundFault[] {
    return (this.#united ?? []).map(({ members }) => members[0]);
  }

  /** Only once the findings are known can their history be asked for. */
  #judge() {
    if (this.#judged) return this.#judged;
    const report = this.#report();
    const history = new History(this.#snapshot, this.#question.scope, this.#catalog, report.findings);
    return (this.#judged = { report, history });
  }

  #report(): Omit<Report, 'schemaVersion'> {
    const { about, connection, probeFlags, files } = this.#question;
    const { context, origin } = this.#view;
    const unignored = this.#fold().filter((cause) => !this.#isIgnored(cause));
    const united = this.#united ?? unignored;
    const shown = united.filter((cause) => !this.#isIgnored(cause));
    if (origin === 'dump' && shown.some(({ members }) => members[0].fault.inProgress)) {
      const reason = 'ages count from its newest timestamp; if it was taken later, add --grace 0s';
      this.#view.skip({ code: 'assumed', what: 'When the dump was taken', reason });
    }
    const setting: FindingSetting = {
      writeFix: (view, fix, object) => {
        const written = this.#catalog.writeFix(view, fix, object);
        const isUnapplied = origin === 'manifests' || view.scope.change?.objects.length;
        return isUnapplied ? asEditOfSource(fix, object, written, this.#snapshot) : written;
      },
      graph: this.#graph,
      isEntrance: (object: Ref) => this.#catalog.isEntrance(this.#view, object),
      connection,
      probeFlags,
      files,
      verify: this.#verify?.(),
      view: this.#view,
    };
    const isWell = shown.every(({ members }) => members[0].fault.severity === 'info');
    const remarks =
      isWell && this.#remarks.size > 0
        ? [{ title: 'Worth knowing', lines: [...this.#remarks].sort().slice(0, MOST_REMARKS) }]
        : [];
    const appendices = [...this.#appendices, ...remarks];
    return {
      title: context ? `${this.#title} on ${context}` : this.#title,
      takenAt: this.#snapshot.provenance.takenAt,
      path:
        'target' in about
          ? withTroubleOffPath(this.#pathOrChecks(shown), shown)
          : this.#areas.lines(shown, this.#fold(), this.#view),
      findings: shown
        .map((cause) => ({ ...toFinding(cause, setting), place: cause.members[0].fault.place }))
        .sort(compareFindings),
      ...(appendices.length > 0 && { appendices }),
      skipped: this.#view.gaps,
      ignored: this.#fold().length - unignored.length + united.length - shown.length,
    };
  }

  #startFrom({ target, orElse = [], title, verify, subject: given }: Named): void {
    const view = this.#view;
    const subjectsFor = (candidate: Ref) => (given ? [given] : subjectsOf(this.#catalog, candidate));
    const exists = (candidate: Ref) => {
      const kind = this.#catalog.kinds.find((known) => isKind(candidate, known));
      if (kind) return view.get(kind, candidate.namespace, candidate.name) !== undefined;
      return subjectsFor(candidate).some((subject) => this.#examination.load(subject, candidate) !== undefined);
    };
    view.expect(subjectsFor(target).flatMap((subject) => subject.expects?.(target) ?? []));
    const found = exists(target) ? target : orElse.find((other) => view.optional(() => exists(other)));
    if (!found) {
      this.#missing = { target, nearest: nearest(target.name, this.#namesLike(target)) };
      return;
    }
    this.#title = title ?? describeRef(found);
    this.#verify = () => verify ?? subjectsFor(found)[0]?.verify?.(found, view);
    this.#blind = false;
    for (const subject of subjectsFor(found)) {
      this.#examine(subject, found);
      this.#agenda.add(`The path to ${describeRef(found)}`, () => {
        const item = this.#examination.load(subject, found);
        if (item === undefined) return;
        if (subject.isInconclusive?.(view, item)) this.#blind = true;
        if (subject.path) this.#path = [...this.#path, ...subject.path(view, item)];
        this.#appendices.push(...(subject.appendices?.(view, item) ?? []));
      });
    }
  }

  #examine(subject: AnySubject, target: Ref): void {
    this.#examination.examine(subject, target);
    if (!subject.remarks) return;
    this.#agenda.add(subject.area, () => {
      const item = this.#examination.load(subject, target);
      for (const remark of item === undefined ? [] : (subject.remarks?.(this.#view, item) ?? []))
        this.#remarks.add(remark);
    });
  }

  /** An object with no path of its own, and nothing wrong or unread, says what was looked for. */
  #pathOrChecks(shown: readonly Cause[]): Hop[] {
    const titles = this.#examination.ruledOut.map(({ title }) => uncapitalised(title));
    if (this.#path.length > 0 || shown.length > 0 || titles.length === 0 || !this.#areas.haveAllPassed)
      return this.#path;
    const all = unique(titles);
    const more = all.length > MOST_RULED_OUT ? `; and ${all.length - MOST_RULED_OUT} more` : '';
    return [{ label: 'Ruled out', status: 'ok', text: all.slice(0, MOST_RULED_OUT).join('; ') + more }];
  }

  #namesLike(target: Ref): string[] {
    const view = this.#view;
    const kind = this.#catalog.kinds.find((known) => isKind(target, known));
    if (!kind) return subjectsOf(this.#catalog, target).flatMap((subject) => subject.all(view).map(({ name }) => name));
    return kind.onDemand ? [] : view.held(kind, { namespace: target.namespace }).map(({ metadata }) => metadata.name);
  }

  #sweep({ subjects, mainKind, alsoNeeds = [], only }: Sweep): void {
    const view = this.#view;
    this.#agenda.add('The sweep', () => {
      const needed = [...(mainKind ? [mainKind] : []), ...(view.origin === 'cluster' ? alsoNeeds : [])];
      const isRead = view.each(needed, (kind) => view.canRead(kind, { namespace: view.scope.namespace }));
      if (isRead.every(Boolean)) this.#blind = false;
    });
    for (const subject of subjects) {
      this.#areas.list(subject.area);
      const onEnd = (outcome: TaskOutcome) => this.#areas.record(subject.area, '', outcome);
      this.#agenda.add(
        subject.area,
        () => {
          const all = view.needingEveryRead(() => only?.(view) ?? subject.all(view));
          // A dump or manifests seldom cover a kind, and are judged for what they do hold.
          if (view.origin !== 'cluster' && !subject.abstract && all.length > 0) this.#blind = false;
          // A namespace's sweep also looks at webhooks and the like, which are there when it is empty.
          if (!subject.abstract && all.some(({ namespace }) => namespace ?? !view.scope.namespace))
            this.#isEmpty = false;
          if (!this.#examination.hasChecks(subject)) return;
          this.#areas.list(subject.area, all);
          for (const target of all) this.#examine(subject, target);
          const { silence } = subject;
          if (silence) {
            const isSilent = (target: Ref) =>
              view.peek(() => silence.holds(view, this.#examination.load(subject, target)));
            this.#areas.countSilent(subject.area, all.filter(isSilent).length, silence.text);
          }
          for (const item of subject.appendices ? all.map((target) => this.#examination.load(subject, target)) : []) {
            this.#appendices.push(...(subject.appendices?.(view, item) ?? []));
            this.#isUnclear ||= subject.isInconclusive?.(view, item) ?? false;
          }
        },
        onEnd,
      );
    }
  }

  #isIgnored({ members }: Cause): boolean {
    const [{ check, fault }] = members;
    const hides = (annotated: Ref) =>
      isIgnored(this.#question.ignore, check.id, fault.object, [this.#snapshot.find(annotated)]);
    return hides(fault.object) || members.every(({ examined }) => hides(examined));
  }
}
