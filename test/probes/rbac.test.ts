import test from 'ava';
import { kinds } from '../../src/k8s/kinds/index.ts';
import { runners } from '../../src/probes/index.ts';
import { rolesIn } from '../support/roles.ts';

/** Kubernetes lets every user do these. */
const EVERYONE_MAY = /\/version|\/apis|selfsubject/;
/** No role could foresee a cluster's custom resources, and a request from the user's machine needs none. */
const WITHOUT_A_ROLE = ['leftovers', 'http', 'kinds-in-use', 'printer-columns', 'helm2-clients'];
// nodes/proxy would let its holder run commands in any pod, which is too much to ask for one setting.
WITHOUT_A_ROLE.push('kubelet-domain');

const each = (verbs, resources) => verbs.flatMap((verb) => resources.map((resource) => `${verb} ${resource}`));
const sorted = (rights) => [...new Set(rights)].sort();

function granted(...files) {
  const rules = files.flatMap(rolesIn).flatMap((role) => role.rules);
  const qualified = ({ apiGroups, resources }) =>
    apiGroups.flatMap((group) => resources.map((resource) => (group ? `${resource}.${group}` : resource)));
  return sorted(rules.flatMap((rule) => each(rule.verbs, qualified(rule))));
}

/** Reads "create and delete on pods, and get on pods/exec". */
function rightsIn(needs) {
  return needs.split(', and ').flatMap((clause) => each(...clause.split(' on ').map((list) => list.split(/, | and /))));
}

function needed(...levels) {
  const resources = kinds.map(({ resource }) => resource);
  const probing = runners
    .filter(({ probe }) => levels.includes(probe.level) && !WITHOUT_A_ROLE.includes(probe.id))
    .flatMap(({ needs }) => rightsIn(needs))
    .filter((right) => !EVERYONE_MAY.test(right));
  return sorted([...each(['get', 'list', 'watch'], resources), ...probing]);
}

test('the roles of each probe level grant what it needs, and nothing more', (t) => {
  t.deepEqual(granted('read'), needed('off'));
  t.deepEqual(granted('read', 'connect'), needed('off', 'connect'));
  t.deepEqual(granted('read', 'connect', 'deep'), needed('off', 'connect', 'deep'));
});
