import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

/** Starts a server, and connects the SDK's client to it until the test ends. */
export async function mcpClient(t, [command, ...args]: string[], env: Record<string, string>, options = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  t.teardown(() => client.close());
  const patience = { timeout: 300_000 };
  await client.connect(new StdioClientTransport({ command, args, env }), patience);
  // From now on the client holds each answer to its tool's schema.
  const { tools } = await client.listTools(undefined, patience);
  async function call(name, input = {}, signal?: AbortSignal) {
    const {
      isError = false,
      content,
      structuredContent,
    } = await client.callTool({ name, arguments: input }, { ...patience, signal });
    return { isError, text: content.map(({ text }) => text).join(), data: structuredContent };
  }
  return { tools, call };
}
