import type { ExecutionContext } from 'ava';
import picomatch from 'picomatch';
import type { Finding } from '../../src/engine/index.ts';
import { doctor, type Args, type Diagnosis } from './doctor.ts';
import { helmProgram } from './helm.ts';
import { whatWorks } from './neighbours.ts';
import { savePastes } from './paste.ts';
import { eventually, must, run } from './process.ts';
import type { Scenario } from './scenario.ts';
import type { Stage } from './stage.ts';
import { awaitEndpoints, awaitProxyRules } from './traffic.ts';
import { isAboutOtherKinds, rolesFor, userWith } from './users.ts';

const workloadKinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job', 'Pod'];

/** The doctor has the roles in rbac/ for its probe level, and no more. Staging and fixes are an administrator's. */
async function doctorKubeconfig(stage: Stage, args: Args, options: { rules?: object[]; tenant?: boolean }) {
  const stages = [stage, ...Object.values(stage.peers)];
  const users = await Promise.all(stages.map((each) => userWith(each, rolesFor(args), options)));
  return users.map(({ kubeconfig }) => kubeconfig).join(':');
}

/** Breaks the stage, judges the diagnosis, runs the printed fix and sees it work. */
export async function play(t: ExecutionContext, scenario: Scenario, stage: Stage) {
  const valueOf = async (field) => (typeof field === 'function' ? field(stage) : (field ?? []));
  await arrange(scenario, stage, await valueOf(scenario.objects));
  const { works } = scenario;
  const args = await valueOf(scenario.run);
  await awaitEndpoints(stage);
  if (/--from|deep/.test(String(args))) await awaitProxyRules(stage);
  // kube-proxy may not yet send anything to a broken pod that has just become ready.
  if (works) await eventually(async () => !(await works(stage)), { what: '`works` to be false before the fix' });

  const env = { KUBECONFIG: await doctorKubeconfig(stage, args, { rules: scenario.rights }) };
  const diagnose = () => stage.doctor(args, { env });
  const diagnosis = await diagnose();
  const { findings, skipped } = diagnosis.report;
  const shown = [...findings.map((finding) => describe(finding, stage)), JSON.stringify({ skipped })].join('\n');

  const finds = await valueOf(scenario.finds);
  t.deepEqual(labels(problems(diagnosis), finds, stage), finds.toSorted(), shown);
  if (process.env.LAB_PASTES) return savePastes(process.env.LAB_PASTES, t.title, problems(diagnosis), stage);
  // Someone who is impersonated has rights of their own.
  if (!String(args).includes('--as'))
    t.false(
      skipped.some(({ reason, needs }) => reason.includes('forbidden') && !isAboutOtherKinds(needs)),
      shown,
    );
  if (scenario.asTenant || process.env.LAB_TENANT) {
    const KUBECONFIG = await doctorKubeconfig(stage, args, { rules: scenario.rights, tenant: true });
    const seen = await stage.doctor(args, { env: { KUBECONFIG } });
    const told = [
      ...seen.report.findings.map((finding) => describe(finding, stage)),
      JSON.stringify(seen.report.skipped),
    ];
    t.deepEqual(labels(problems(seen), finds, stage), finds.toSorted(), `As a tenant:\n${told.join('\n')}`);
  }
  const notes = await valueOf(scenario.notes);
  const noted = findings.filter((finding) => finding.severity === 'info');
  for (const note of notes) t.true(labels(noted, notes, stage).includes(note), `No note ${note} in:\n${shown}`);

  const expectedNotes = noted.filter((finding) => notes.includes(labels([finding], notes, stage)[0]));
  const said = [...problems(diagnosis), ...expectedNotes].map(wording).join('\n');
  for (const pattern of await valueOf(scenario.says)) {
    if (pattern instanceof RegExp) t.regex(said, pattern);
    else t.true(said.toLowerCase().includes(String(pattern).toLowerCase()), `"${pattern}" is not in:\n${said}`);
  }
  t.is(diagnosis.status, scenario.status ?? (finds.length > 0 ? 1 : 0), `Wrong exit status for:\n${shown}`);
  t.is(diagnosis.stderr, '');
  await scenario.check?.(t, diagnosis, stage);

  const verifications = [...new Set(problems(diagnosis).map(({ verify }) => JSON.stringify(verify)))];
  const verifyGives = async (status: number) => {
    for (const command of verifications.map((each) => JSON.parse(each))) {
      const ended = await (command[1] === 'doctor' ? doctor(command.slice(2), { env }) : run(command, { env }));
      if (ended.status !== status)
        throw new Error(`${command.join(' ')} gave ${ended.status}:\n${ended.stdout}${ended.stderr}`);
    }
    return true;
  };
  // A container that crashes is running at times.
  await eventually(() => verifyGives(1), { seconds: 15, what: 'Verify to fail while the fault stands' });

  if (!works) return;
  const isSafe = !scenario.repair && problems(diagnosis).every(({ fixes }) => fixes[0]?.risk === 'safe');
  const worked = isSafe ? await whatWorks(stage, findings) : [];
  if (scenario.repair) await scenario.repair(stage, problems(diagnosis));
  else await runFixes(t, problems(diagnosis), stage, scenario.helm);
  await scenario.afterFix?.(stage);
  await eventually(() => works(stage), { what: `the fix to work:\n${shown}` });

  const remains = (await valueOf(scenario.remains)).toSorted();
  const quiet = async () => {
    const again = await diagnose();
    // The fix may have removed what was asked about.
    const left = /^error: There is no (?:Namespace|Helm release)/.test(again.stderr) ? [] : problems(again);
    if (labels(left, remains, stage).join() === remains.join()) return true;
    throw new Error(left.map((finding) => describe(finding, stage)).join('\n'));
  };
  await eventually(quiet, { seconds: 60, every: 2, what: 'the doctor to fall quiet after the fix' });
  if (remains.length === 0)
    await eventually(() => verifyGives(0), { seconds: 30, what: 'Verify to pass after the fix' });

  const stillWorks = await whatWorks(stage, findings);
  const harmed = worked.filter((line) => !stillWorks.includes(line));
  t.deepEqual(harmed, [], `A fix that is called safe ended this:\n${shown}`);
  await scenario.checkAfter?.(t, stage);
}

async function arrange(scenario: Scenario, stage: Stage, objects) {
  await stage.apply(...objects);
  const workloads = objects
    .filter(({ kind, metadata }) => workloadKinds.includes(kind) && !metadata.namespace)
    .map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  if (workloads.includes('Pod/client')) await stage.rollout('Pod/client');
  await scenario.setup?.(stage);
  const { settled } = scenario;
  if (!settled) return stage.rollout(...workloads);
  await eventually(() => settled(stage), { what: `it to settle: ${settled}` }).catch(async (error) => {
    throw new Error(`${error.message}\n${await stateOf(stage)}`);
  });
}

/** The namespace is gone by the time that a failure is printed. */
async function stateOf(stage: Stage) {
  const commands = ['get pods -o wide', 'logs -l app --all-containers --prefix --tail=5 --ignore-errors'];
  return (await Promise.all(commands.map((command) => stage.kubectl(command).catch(String)))).join('\n');
}

async function runFixes(t: ExecutionContext, findings: Finding[], stage: Stage, helm: Scenario['helm']) {
  const commands = findings.flatMap((finding) => finding.fixes[0]?.commands ?? []);
  t.not(commands.length, 0, 'The first fix has no command');
  for (const command of commands) {
    t.regex(command[0], /^(kubectl|helm)$/);
    await must(command[0] === 'helm' ? [await helmProgram(helm), ...command.slice(1)] : command, {
      env: { KUBECONFIG: stage.kubeconfig },
    });
  }
}

function problems({ report }: Diagnosis) {
  return report.findings.filter((finding) => finding.severity !== 'info');
}

function label({ id, object: { kind, namespace, name } }: Finding, stage: Stage) {
  return `${id} ${[kind, namespace !== stage.namespace && namespace, name].filter(Boolean).join('/')}`;
}

/** Each finding under the expected pattern that it matches, so that a failure shows as a plain difference. */
function labels(findings: Finding[], expected: string[], stage: Stage) {
  return findings
    .map((finding) => label(finding, stage))
    .map((actual) => expected.find((pattern) => picomatch.isMatch(actual, pattern)) ?? actual)
    .toSorted();
}

function wording({ summary, evidence, fixes }: Finding) {
  const advice = fixes.flatMap((fix) => [
    fix.summary,
    ...fix.commands.map((command) => command.join(' ')),
    ...(fix.steps ?? []),
    fix.caution,
  ]);
  return [summary, ...evidence.map(({ text }) => text), ...advice].filter(Boolean).join('\n    ');
}

function describe(finding: Finding, stage: Stage) {
  return `${finding.severity} ${label(finding, stage)}: ${wording(finding)}`;
}
