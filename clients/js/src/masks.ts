/** The numbers in a block's mask: 16 rows for each of the solid, sight and one-way planes. */
export const MASK_ROWS = 48;

export const EMPTY_MASK: Uint16Array = new Uint16Array(MASK_ROWS);

/** An ordinary wall: all solid and all opaque. */
export const FULL_MASK: Uint16Array = new Uint16Array(MASK_ROWS).fill(0xffff, 0, 32);

export const BLOCK_UNITS = 256;
