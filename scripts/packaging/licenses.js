import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { root } from './project.js';

function section(title, text) {
  return `${title}\n${'='.repeat(title.length)}\n\n${text.trim()}\n\n`;
}

/** The packages that these bundled files belong to, each version once. */
export function packagesOf(files) {
  const folders = new Set(files.flatMap((file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const packages = [...folders].sort().map((relative) => {
    const folder = resolve(root, relative);
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    return [`${name} ${version}`, { folder, name, version, license }];
  });
  return [...new Map(packages).values()];
}

export function licensesOf(packages) {
  const sections = packages.map(({ folder, name, version, license }) => {
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(join(folder, file), 'utf8'));
    return section(`${name} ${version}`, texts.join('\n') || `License: ${license}`);
  });
  return sections.join('');
}

/** The binary embeds the Node that builds it. */
export function nodeLicense() {
  const file = ['LICENSE', '../LICENSE', '../share/doc/nodejs/copyright']
    .map((path) => join(dirname(process.execPath), path))
    .find(existsSync);
  const address = `https://github.com/nodejs/node/blob/${process.version}/LICENSE`;
  return section(`Node.js ${process.version}`, file ? readFileSync(file, 'utf8') : `See ${address}`);
}
