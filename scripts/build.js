// Bundles the plugin and all its dependencies into CommonJS, which pkg can embed.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build } from 'esbuild';
import { licensesOf, packagesOf } from './packaging/licenses.js';
import { root } from './packaging/project.js';
import { sbomOf } from './packaging/sbom.js';

// Dependencies try these and manage without. Asking a single executable for one prints a warning.
const withoutOptionalModules = {
  name: 'without-optional-modules',
  setup(bundler) {
    const filter = /^(bufferutil|utf-8-validate|encoding|supports-color)$/;
    bundler.onResolve({ filter }, ({ path }) => ({ path, namespace: 'absent' }));
    bundler.onLoad({ filter, namespace: 'absent' }, () => ({ contents: 'throw new Error("not bundled")' }));
  },
};

// Loading string-width sets up Unicode's segmentation tables, a tenth of a short run. Most text needs none of it.
const widthOnDemand = {
  name: 'width-on-demand',
  setup(bundler) {
    const contents = `export default (text, options) =>
      typeof text === 'string' && /^[ -~]*$/.test(text) ? text.length : require('string-width').default(text, options);`;
    bundler.onResolve({ filter: /^string-width$/, namespace: 'file' }, ({ resolveDir }) => ({
      path: relative(root, resolveDir).replaceAll('node_modules', ''),
      namespace: 'width',
      pluginData: resolveDir,
    }));
    bundler.onLoad({ filter: /./, namespace: 'width' }, ({ pluginData }) => ({ contents, resolveDir: pluginData }));
  },
};

// Code that is never run is still parsed at each start, so the libraries that only `mcp` needs get a file of their own.
const mcpSdkApart = {
  name: 'mcp-sdk-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/sdk\.ts$/ }, () => ({ path: './mcp-sdk.cjs', external: true }));
  },
};

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { 'kubectl-doctor': 'src/cli/main.ts', 'mcp-sdk': 'src/mcp/sdk.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  // Names stay, so that a stack trace in a bug report can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  // A single executable cannot import(): lazy imports become lazy calls inside the bundle.
  supported: { 'dynamic-import': false },
  // yargs reads import.meta.url, which CommonJS lacks.
  define: { 'import.meta.url': 'importMetaUrl' },
  banner: {
    js: [
      '"use strict";',
      // Dependencies use modules that newer Nodes deprecate, which a user can do nothing about.
      'process.noDeprecation = true;',
      'const importMetaUrl = require("node:url").pathToFileURL(__filename).href;',
    ].join('\n'),
  },
  plugins: [withoutOptionalModules, widthOnDemand, mcpSdkApart],
  metafile: true,
  logLevel: 'warning',
}).catch((error) => {
  if (!error.errors) throw error;
  process.exit(1); // esbuild has printed them
});

// esbuild escapes all but regular expressions. One character beyond ASCII doubles the source in memory, and slows the start.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
const bundle = join(root, 'dist/kubectl-doctor.cjs');
writeFileSync(bundle, readFileSync(bundle, 'utf8').replace(/[\u0080-\uffff]/g, escaped));

const packages = packagesOf(Object.keys(metafile.inputs));
writeFileSync(join(root, 'dist/THIRD-PARTY-LICENSES'), licensesOf(packages));
writeFileSync(join(root, 'dist/sbom.cdx.json'), sbomOf(packages));
