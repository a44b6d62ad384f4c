import type http from 'node:http';
import test, { type ExecutionContext } from 'ava';
import { clientOf } from './helpers/kubeconfigs.ts';
import { queryOf, refuse, serve, type Handler } from './helpers/servers.ts';

const same = (item: unknown) => item;
const page = (items: unknown[], next?: string) => ({ items, metadata: { continue: next, resourceVersion: '7' } });
const opening = (next: string) => `{"metadata":{"resourceVersion":"7","continue":"${next}"},"items":[`;

async function listed(t: ExecutionContext, handler: Handler, options = {}) {
  const client = await clientOf(t, (await serve(t, handler)).url);
  return client.list('/', same, options);
}

test('a list reads every page, and starts afresh when its place expires', async (t) => {
  const list = await listed(t, (request, response, count) => {
    if (count === 2) return refuse(response, 410);
    return queryOf(request).has('continue') ? page([3]) : page(count === 1 ? [9] : [1, 2], 'next');
  });
  t.deepEqual(list, { items: [1, 2, 3], resourceVersion: '7' });
});

for (const [fault, handler, failure] of [
  ['is no list', () => ({ kind: 'Status' }), 'bad-response'],
  ['goes in circles', () => page([1], 'again'), 'bad-response'],
  [
    'always expires',
    (request, response) => (queryOf(request).has('continue') ? refuse(response, 410) : page([], 'a')),
    'gone',
  ],
] satisfies [string, Handler, string][]) {
  test(`a list that ${fault} is an error, not a short list`, async (t) => {
    t.like(await t.throwsAsync(listed(t, handler)), { failure });
  });
}

test('the next page is asked for before this one has ended', async (t) => {
  let first: http.ServerResponse;
  const { items } = await listed(t, (request, response) => {
    if (!queryOf(request).has('continue')) return void (first = response).write(opening('next'));
    first.end('1]}');
    return page([2]);
  });
  t.deepEqual(items, [1, 2]);
});

test('a page that is cut and read again is followed by its own next page', async (t) => {
  let first: http.ServerResponse;
  const { items } = await listed(t, (request, response, count) => {
    const token = queryOf(request).get('continue');
    if (count === 1) return void (first = response).write(opening('stale'));
    if (token === 'stale') first.destroy();
    return token ? page([token]) : page(['start'], 'fresh');
  });
  t.deepEqual(items, ['start', 'fresh']);
});

test('leaving out managedFields changes no other field', async (t) => {
  const managed = (field: string) => ({ name: 'a', managedFields: [{ manager: 'm', fieldsV1: { [field]: {} } }] });
  const quoted = JSON.stringify(managed('f:spec'));
  const read = async (item: object) => (await listed(t, () => page([item]), { withoutManagedFields: true })).items;
  t.deepEqual(await read({ metadata: managed('f:spec'), data: { quoted } }), [
    { metadata: { name: 'a' }, data: { quoted } },
  ]);
  for (const field of ['f:a]', 'f:a],b', 'f:a]}'])
    t.like(await read({ metadata: managed(field), spec: [1] }), [{ metadata: { name: 'a' }, spec: [1] }]);
});
