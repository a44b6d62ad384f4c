import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { create } from 'tar';
import { nodeLicense } from './licenses.js';
import { archiveName, platform, releaseFolder, root } from './project.js';
import { withNode } from './sbom.js';

/** Packs the binary for krew, or for unpacking onto PATH. */
export async function buildArchive(binary) {
  const folder = join(root, '.cache/archive');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });

  const programs = platform.os === 'windows' ? [binary] : [binary, join(root, 'bin/kubectl_complete-doctor')];
  for (const program of programs) {
    copyFileSync(program, join(folder, basename(program)));
    chmodSync(join(folder, basename(program)), 0o755);
  }
  copyFileSync(join(root, 'LICENSE'), join(folder, 'LICENSE'));
  const bundled = readFileSync(join(root, 'dist/THIRD-PARTY-LICENSES'), 'utf8');
  writeFileSync(join(folder, 'THIRD-PARTY-LICENSES'), bundled + nodeLicense());
  writeFileSync(join(folder, 'sbom.cdx.json'), withNode(readFileSync(join(root, 'dist/sbom.cdx.json'), 'utf8')));

  const file = join(releaseFolder, archiveName(platform));
  await create({ file, cwd: folder, gzip: true, portable: true }, readdirSync(folder).sort());
  rmSync(folder, { recursive: true });
  return file;
}
