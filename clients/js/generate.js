// Writes src/generated: the protobuf code, and the server's movement code as WebAssembly.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
mkdirSync('src/generated', { recursive: true });

// npm puts the plugin, protoc-gen-es, on the path.
execFileSync('protoc', [
  '--proto_path=../../proto', '--es_out=src/generated', '--es_opt=target=ts', 'tileward.proto',
], { stdio: 'inherit' });
