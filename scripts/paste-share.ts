// node --import tsx scripts/paste-share.ts FOLDER: how many of the lab's findings a paste alone keeps. See docs/pastes.md.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { examine } from '../test/gather/files/support.ts';

const [folder] = process.argv.slice(2);
const scenarios = readdirSync(folder).map((file) => JSON.parse(readFileSync(join(folder, file), 'utf8')));
const namesIn = ({ object, affects }) => [object, ...affects].map(({ name }) => name);

for (const form of ['described', 'tables']) {
  const tally = { live: 0, same: 0, seen: 0, healthy: 0, alarmed: 0 };
  for (const { title, live, [form]: paste } of scenarios) {
    // A namespace with none of the pasted kinds gives a paste that is refused.
    const { findings } = await examine(paste, '--grace', '0s').catch(() => ({ findings: [] }));
    const faults = findings.filter(({ severity }) => severity !== 'info');
    tally.live += live.length;
    tally.healthy += Number(live.length === 0);
    tally.alarmed += Number(live.length === 0 && faults.length > 0);
    for (const finding of live) {
      const about = faults.filter((fault) => namesIn(fault).some((name) => namesIn(finding).includes(name)));
      tally.seen += Number(about.length > 0);
      tally.same += Number(about.some(({ id }) => id === finding.id));
    }
    const [expected, got] = [live, faults].map((some) =>
      some
        .map(({ id, object }) => `${id} ${object.name}`)
        .sort()
        .join(', '),
    );
    if (expected !== got) console.error(`${form}, ${title}\n  live:  ${expected}\n  paste: ${got}`);
  }
  const { live, same, seen, healthy, alarmed } = tally;
  console.log(
    `${form}: of ${live} findings, ${same} are the same, and ${seen} have one on the same objects; ${alarmed} of ${healthy} healthy scenarios get one`,
  );
}
