// The two ways to see the ground: in the frame, and from above. Each takes places to the screen, and the
// pointer to what Python expects.
import { Stage } from "./stage.js";

/** In focal lengths from the axis. Further out, a lens's polynomial may fold points back into the picture. */
const WIDEST_BENT = 1.2;

class View {
  constructor(name, editor, grasp) {
    Object.assign(this, { name, editor });
    this.stage = new Stage(
      name,
      (hit, point) => grasp(this, hit, point),
      () => editor.redraw(),
    );
  }

  /** Null for a place that is unknown or behind the camera. */
  onScreen(place) {
    return place ? this.stage.toScreen(this.pixelOf(place)) : null;
  }

  pointer(point) {
    return { frame: this.editor.frame, view: this.name, point: this.meaning(point) };
  }
}

export class FrameView extends View {
  constructor(editor, grasp) {
    super("frame", editor, grasp);
  }

  pixelOf([x, y, height]) {
    const { frame, scene } = this.editor;
    const { views, focals, centre, distortion, floor } = scene.lens;
    const [right, down, ahead] = views[frame].map(
      ([a, b, c, d]) => a * x + b * y + c * (height ?? floor) + d,
    );
    const squared = (right ** 2 + down ** 2) / ahead ** 2;
    if (ahead <= 1e-6 || (distortion.length && squared > WIDEST_BENT ** 2)) return null;
    const bend = distortion.reduce((sum, term, index) => sum + term * squared ** (index + 1), 1);
    return [right, down].map((side, axis) => centre[axis] + (focals[frame] * bend * side) / ahead);
  }

  meaning(point) {
    return point;
  }
}

export class CourtView extends View {
  chart = null;

  constructor(editor, grasp) {
    super("court", editor, grasp);
  }

  pixelOf([x, y]) {
    const { origin, axes } = this.chart;
    return [0, 1].map((axis) => origin[axis] + x * axes[0][axis] + y * axes[1][axis]);
  }

  /** Metres. The axes are at right angles. */
  meaning(point) {
    const [across, down] = point.map((at, axis) => at - this.chart.origin[axis]);
    return this.chart.axes.map(([x, y]) => (across * x + down * y) / (x * x + y * y));
  }
}
