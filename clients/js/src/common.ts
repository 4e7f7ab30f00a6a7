// What the package exports in both browsers and Node.
export type * from './types.js';
export type {
  Ability,
  Area,
  Bond,
  Canvas,
  Decoration,
  Figures,
  Front,
  Image,
  Layer,
  MapInfo,
  Physics,
  Player,
  Property,
  Rights,
  Standing,
  Tile,
  Tileset,
} from './generated/tileward_pb.js';
export {
  AbilityKind,
  Command,
  Gait,
  LayerKind,
  Orientation,
  Outcome,
  Reason,
  Relation,
  Role,
  Scope,
  Status,
  Trait,
} from './generated/tileward_pb.js';
export * as proto from './generated/tileward_pb.js';
export { BLOCK_UNITS, EMPTY_MASK, FULL_MASK } from './masks.js';
export { SUMMARY_SIDE } from './summaries.js';
export { ConnectionError } from './errors.js';
export { createGrid } from './grid.js';
export { browserTerrainStore } from './browser_store.js';
