import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse, stringify } from 'yaml';
import { archiveName, root, version } from './project.js';

/**
 * Fills in krew-manifest.yaml for the platforms that have an archive in a folder. Without the address that they will
 * be downloaded from, the manifest is for `krew install --archive`.
 */
export function krewManifest(folder, { downloadUrl, homepage, onMissing } = {}) {
  const manifest = parse(readFileSync(join(root, 'krew-manifest.yaml'), 'utf8'));
  const platforms = manifest.spec.platforms.flatMap((platform) => {
    const name = archiveName(platform.selector.matchLabels);
    const file = join(folder, name);
    if (!existsSync(file)) {
      onMissing?.(name);
      return [];
    }
    const uri = downloadUrl ? `${downloadUrl.replace(/\/$/, '')}/${name}` : pathToFileURL(file).href;
    return { ...platform, uri, sha256: createHash('sha256').update(readFileSync(file)).digest('hex') };
  });
  if (platforms.length === 0) throw new Error(`${folder} has no archive for a platform of krew-manifest.yaml.`);
  return stringify({ ...manifest, spec: { version: `v${version}`, homepage, ...manifest.spec, platforms } });
}
