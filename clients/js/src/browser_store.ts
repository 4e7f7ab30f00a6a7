import type { TerrainStore } from './types.js';

const TABLE = 'terrains';

interface Row {
  hash: string;
  data: Uint8Array;
  savedAt: number;
}

function finished<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(new Error('IndexedDB failed', { cause: request.error }));
  });
}

/** Keeps terrains in the IndexedDB database of this name. What it fails to save is sent again. */
export function browserTerrainStore(name = 'tileward'): TerrainStore {
  let database: IDBDatabase | undefined;
  const writable = () => database?.transaction(TABLE, 'readwrite').objectStore(TABLE);
  return {
    async load() {
      const opening = indexedDB.open(name);
      opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE, { keyPath: 'hash' });
      database = await finished(opening);
      database.onclose = () => (database = undefined); // As when the user clears the site's data.
      const rows = (await finished(
        database.transaction(TABLE).objectStore(TABLE).getAll(),
      )) as Row[];
      return rows
        .sort((a, b) => a.savedAt - b.savedAt)
        .map(({ hash, data }) => [BigInt(hash), data]);
    },
    put(hash, data) {
      writable()?.put({ hash: String(hash), data, savedAt: Date.now() } satisfies Row);
    },
    delete(hash) {
      writable()?.delete(String(hash));
    },
  };
}
