import type { Fields, Json } from 'tileward';

/** The objects in a list that the rules have sent. They may send anything. */
export function recordsOf(data: Json | undefined): Fields[] {
  return (Array.isArray(data) ? data : []).flatMap((item) => (typeof item === 'object' && item !== null && !Array.isArray(item) ? [item] : []));
}
