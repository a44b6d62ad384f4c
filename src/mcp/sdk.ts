// The build makes a file of its own from this one, so that no other command has to load or parse these libraries.
export { fromJsonSchema, McpServer, type CallToolResult, type JsonSchemaType } from '@modelcontextprotocol/server';
export { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
export * as z from 'zod';
