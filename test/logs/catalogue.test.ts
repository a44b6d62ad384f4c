import test from 'ava';
import { describeRef } from '../../src/engine/index.ts';
import { logExplanations, sequences } from '../../src/logs/explanations.ts';
import { nearMisses } from './near-misses.ts';
import { samples } from './samples.ts';
import { diagnose, lines } from './support.ts';

for (const [id, logs] of Object.entries(samples)) {
  for (const [index, [log, says]] of logs.entries()) {
    test(`${id} ${index + 1}: ${says}`, async (t) => {
      const { findings } = await diagnose(lines(log));
      t.deepEqual(
        findings.map((finding) => finding.id),
        [id],
      );
      const headline = `${describeRef(findings[0].object)} ${findings[0].summary.replace(/^It /, '')}`;
      t.true(headline.includes(says), headline);
      t.regex(findings[0].evidence[0].text, /^line \d/);
      t.is(findings[0].verify?.[0], 'kubectl');
    });
  }
}

const wordsOf = (logs) => logs.join(' ').match(/[A-Za-z]{4,}|not set/g);

for (const [id, logs] of Object.entries(nearMisses)) {
  test(`${id} holds back in logs that share its words`, async (t) => {
    t.true(wordsOf(samples[id].map(([log]) => log)).some((word) => logs.join().includes(word)));
    for (const log of logs) t.deepEqual((await diagnose(lines(log))).ids, [], log);
  });
}

test('every id is explained once, and has a sample and a near miss', (t) => {
  for (const cases of [samples, nearMisses])
    t.deepEqual(logExplanations.map(({ id }) => id).sort(), Object.keys(cases).sort());
});

test('cues are plain ASCII that no format escapes', (t) => {
  const cues = sequences.flatMap(({ signs }) => Object.values(signs).flatMap((list) => list.map(([cue]) => cue)));
  t.deepEqual(
    cues.filter((cue) => !/^[ -~]{4,}$/.test(cue) || /["\\]/.test(cue)),
    [],
  );
});
