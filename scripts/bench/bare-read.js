// bare-read.js SERVER PKI_FOLDER PATH...: the least that a Node program must do to see these lists.
// It reads 16 at once, in compressed pages of 500 as kubectl does, parses each page and keeps nothing.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, get } from 'node:https';
import { createGunzip } from 'node:zlib';

const [server, pki, ...paths] = process.argv.slice(2);
const [ca, cert, key] = ['ca.crt', 'admin.crt', 'admin.key'].map((file) => readFileSync(`${pki}/${file}`));
const options = {
  agent: new Agent({ ca, cert, key, keepAlive: true, maxSockets: 16 }),
  headers: { 'accept-encoding': 'gzip' },
};

async function readList(path) {
  let token = '';
  do {
    const url = `${server}${path}?limit=500&continue=${encodeURIComponent(token)}`;
    const [response] = await once(get(url, options), 'response');
    if (response.statusCode !== 200) throw new Error(`${path}: ${response.statusCode}`);
    const body = response.headers['content-encoding'] ? response.pipe(createGunzip({ chunkSize: 1 << 18 })) : response;
    token = JSON.parse(Buffer.concat(await body.toArray()).toString()).metadata.continue;
  } while (token);
}

await Promise.all(paths.map(readList));
