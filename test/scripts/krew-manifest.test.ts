import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';
import { parse } from 'yaml';
import { krewManifest } from '../../scripts/packaging/manifest.js';
import { version } from '../../scripts/packaging/project.js';

const platforms = ['linux_amd64', 'linux_arm64', 'darwin_amd64', 'darwin_arm64', 'windows_amd64'];
const downloadUrl = 'https://example.com/download';

function folderWith(t, built: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'doctor-release-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  for (const name of built) writeFileSync(join(folder, `kubectl-doctor_v${version}_${name}.tar.gz`), name);
  return folder;
}

test('a published manifest gives each platform its own archive and checksum', (t) => {
  const { spec } = parse(krewManifest(folderWith(t, platforms), { downloadUrl }));
  t.is(spec.version, `v${version}`);
  t.true(spec.shortDescription.length <= 50);
  const expected = platforms.map((name) => ({
    selector: { matchLabels: { os: name.split('_')[0], arch: name.split('_')[1] } },
    bin: name.startsWith('windows') ? 'kubectl-doctor.exe' : 'kubectl-doctor',
    uri: `${downloadUrl}/kubectl-doctor_v${version}_${name}.tar.gz`,
    sha256: createHash('sha256').update(name).digest('hex'),
  }));
  t.deepEqual(spec.platforms, expected);
});

test('a platform that was not built is named, and the others are published', (t) => {
  const missing = [];
  const options = { downloadUrl, onMissing: (archive) => missing.push(archive) };
  const { spec } = parse(krewManifest(folderWith(t, platforms.slice(1)), options));
  t.is(spec.platforms.length, platforms.length - 1);
  t.deepEqual(missing, [`kubectl-doctor_v${version}_linux_amd64.tar.gz`]);
  t.throws(() => krewManifest(folderWith(t, []), options), { message: /has no archive/ });
});

test('a local manifest lists only what was built', (t) => {
  const { spec } = parse(krewManifest(folderWith(t, ['darwin_arm64'])));
  t.deepEqual(
    spec.platforms.map(({ selector }) => selector.matchLabels),
    [{ os: 'darwin', arch: 'arm64' }],
  );
});
