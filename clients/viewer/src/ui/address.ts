/** What the page's address says about whom to join as, and where. */

export interface Visit {
  name: string;
  map: string;
  ticket: string;
}

/** Takes the ticket out of the address bar, so that it is not copied or bookmarked with it. */
export function takeVisit(): Visit {
  const query = new URLSearchParams(location.search);
  const ticket = new URLSearchParams(location.hash.slice(1)).get('ticket') ?? '';
  history.replaceState(null, '', location.pathname + location.search);
  return { name: query.get('name') ?? '', map: query.get('map') ?? '', ticket };
}

/** Loads the page afresh. */
export function revisit({ name, map, ticket }: Visit): void {
  const given = (values: Record<string, string>): string =>
    new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  const address = new URL(location.href);
  address.search = given({ name, map });
  address.hash = given({ ticket });
  history.replaceState(null, '', address);
  location.reload();
}

/** The page's own folder, which a proxy may have put under any path. */
export function socketAddress(): string {
  return new URL('.', location.href).href.replace(/^http/, 'ws');
}
