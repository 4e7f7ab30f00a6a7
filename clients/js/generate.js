// Writes src/generated: the protobuf code, and the server's movement code as WebAssembly.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
mkdirSync('src/generated', { recursive: true });

// npm puts the plugin, protoc-gen-es, on the path.
execFileSync('protoc', [
  '--proto_path=../../proto', '--es_out=src/generated', '--es_opt=target=ts', 'tileward.proto',
], { stdio: 'inherit' });

const motion = '../../server/motion';
const wasm = execFileSync('clang', [
  '--target=wasm32', '-std=c17', '-O2', '-Wall', '-Wextra', '-ffreestanding', '-nostdlib',
  '-mbulk-memory', '-I../../server', '-Wl,--no-entry,--strip-all,--export=__heap_base', '-o', '-',
  'wasm/motion.c',
  ...readdirSync(motion).filter((name) => name.endsWith('.c')).map((name) => `${motion}/${name}`),
], { stdio: ['ignore', 'pipe', 'inherit'] });

// As text in a module, it needs no loader in a bundler and no second request.
writeFileSync('src/generated/motion_wasm.ts',
  `export const motionWasm: string = '${wasm.toString('base64')}';\n`);
