import type { ServerMessage } from './generated/tileward_pb.js';
import { same } from './predictor.js';
import type { Point } from './types.js';

/** A free camera. With no place, it is with the body. */
export class Camera {
  /** Where it is wanted, */
  at: Point | undefined;
  /** whether the server has yet to be told that, */
  isNews = false;
  /** and how far the server says that it has got. */
  view: Point | undefined;

  aim(at: Point | undefined): void {
    this.isNews ||= at && this.at ? !same(at, this.at) : at !== this.at;
    this.at = at;
  }

  take({ reset, view }: ServerMessage, resumes: boolean): void {
    if (reset ?? view) this.view = view?.at && { x: view.at.x, y: view.at.y };
    // What was sent as the connection broke may be lost; and a place on another map means nothing.
    if (resumes) this.isNews ||= this.at !== undefined;
    else if (reset && !this.isNews) this.at = this.view;
  }
}
