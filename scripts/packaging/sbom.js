// Every library is bundled, and so a devDependency, which scanners pass over. The SBOM tells them what really ships.
import { version as ownVersion } from './project.js';

function component({ name, version, license }, type = 'library') {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
  return { type, name, version, purl, ...(license && { licenses: [{ expression: license }] }) };
}

const asText = (sbom) => `${JSON.stringify(sbom, undefined, 2)}\n`;

export function sbomOf(packages) {
  return asText({
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    version: 1,
    metadata: {
      component: component({ name: 'kubectl-doctor', version: ownVersion, license: 'Apache-2.0' }, 'application'),
    },
    components: packages.map((each) => component(each)),
  });
}

/** The binary also holds the Node that built it. */
export function withNode(text) {
  const sbom = JSON.parse(text);
  const version = process.versions.node;
  sbom.components.push({
    ...component({ name: 'node', version, license: 'MIT' }, 'platform'),
    purl: `pkg:generic/node@${version}`,
    cpe: `cpe:2.3:a:nodejs:node.js:${version}:*:*:*:*:*:*:*`,
  });
  return asText(sbom);
}
