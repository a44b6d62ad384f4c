// Prints the krew manifest of a release, from the archives in release/.
import { krewManifest } from './packaging/manifest.js';
import { fail, releaseFolder, version } from './packaging/project.js';

const [homepage] = process.argv.slice(2);
if (!homepage) fail('usage: node scripts/publish-manifest.js REPOSITORY_URL');

const downloadUrl = `${homepage}/releases/download/v${version}`;
const onMissing = (archive) => console.error(`::warning::${archive} was not built, and is left out of this release.`);
process.stdout.write(krewManifest(releaseFolder, { downloadUrl, homepage, onMissing }));
