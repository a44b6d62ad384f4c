// What the binary starts with: it runs the bundle from V8's compiled code. Node's own code cache holds only a script's
// top level; this one is saved after a real diagnosis, so it holds the functions that a run calls too.
// Under plain Node it saves that cache: launcher.cjs BUNDLE CACHE ARGUMENT...
const { readFileSync, writeFileSync } = require('node:fs');
const { getRawAsset, isSea } = require('node:sea');
const { compileFunction, Script } = require('node:vm');

// Where V8 refuses the cache, as under other flags, it compiles the source instead.
const compile = (source, cachedData) =>
  new Script(`(function (require, __filename) {${source}\n})`, { filename: 'kubectl-doctor.cjs', cachedData });

/** A binary's own `require` knows only Node's modules. The bundle's second file is an asset. */
function requireAsset(name) {
  if (name !== './mcp-sdk.cjs') return require(name);
  const source = Buffer.from(getRawAsset('mcp-sdk')).toString();
  const module = { exports: {} };
  compileFunction(source, ['require', 'module', '__filename'], { filename: name })(require, module, __filename);
  return module.exports;
}

let script;
if (isSea()) {
  script = compile(Buffer.from(getRawAsset('bundle')).toString(), Buffer.from(getRawAsset('cache')));
} else {
  const [bundle, cache] = process.argv.splice(2, 2);
  script = compile(readFileSync(bundle, 'utf8'));
  process.on('exit', () => writeFileSync(cache, script.createCachedData()));
}
script.runInThisContext()(requireAsset, __filename);
