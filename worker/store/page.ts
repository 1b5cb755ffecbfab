export type PageQuery = { cursor?: string; limit: number };
export type Page<T> = { items: T[]; nextCursor: string | null };

/** `rows` were selected with a limit of one more than the page holds, which tells whether another page follows. */
export function pageOf<R, T>(
  rows: R[],
  { limit }: PageQuery,
  cursorOf: (row: R) => string,
  itemOf: (row: R) => T,
): Page<T> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(itemOf), nextCursor: last === undefined ? null : cursorOf(last) };
}
