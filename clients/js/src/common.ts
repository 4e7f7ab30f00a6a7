// What the package exports in both browsers and Node.
export type * from './types.js';
export type {
  Ability, Area, Bond, Decoration, Front, Image, Layer, MapInfo, Physics, Player, Property,
  Standing, Tile, Tileset,
} from './generated/tileward_pb.js';
export {
  AbilityKind, Gait, LayerKind, Orientation, Outcome, Reason, Relation, Role, Scope, Status, Trait,
} from './generated/tileward_pb.js';
export * as proto from './generated/tileward_pb.js';
export { BLOCK_UNITS, EMPTY_MASK, FULL_MASK } from './masks.js';
