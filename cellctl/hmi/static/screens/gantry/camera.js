// Just enough 3D for upright boxes: perspective, hidden faces, shading and drawing order.
// x runs along the gantry, y away from the viewer and z up, all in mm.
// A box is {low: [x, y, z], high: [x, y, z]}, and no two of them overlap.

const LIGHT = [-0.45, -0.3, 0.84];

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** A camera that looks at `centre`. Its picture has the origin in the middle, in mm at `centre`. */
export function camera({ yaw, pitch }, centre, distance) {
  const [sinYaw, cosYaw] = [Math.sin(yaw), Math.cos(yaw)];
  const [sinPitch, cosPitch] = [Math.sin(pitch), Math.cos(pitch)];
  const right = [cosYaw, sinYaw, 0];
  const up = [-sinYaw * sinPitch, cosYaw * sinPitch, cosPitch];
  const ahead = [-sinYaw * cosPitch, cosYaw * cosPitch, -sinPitch];
  const eye = centre.map((value, axis) => value - distance * ahead[axis]);
  function project(point) {
    const ray = point.map((value, axis) => value - eye[axis]);
    const scale = distance / dot(ray, ahead);
    return [dot(ray, right) * scale, -dot(ray, up) * scale];
  }
  return { eye, project };
}

/** The faces that can be seen, farthest first, each as {box, points, light} with light in 0..1. */
export function facesOf(boxes, view) {
  const solids = boxes.map((box) => {
    const faces = visibleFaces(box, view);
    return { box, faces, bounds: boundsOf(faces.flatMap((face) => face.points)) };
  });
  // Sorting by distance fails for a long beam beside a short block, so go by what hides what.
  const ordered = [];
  const reached = new Set();
  function draw(solid) {
    if (reached.has(solid)) return;
    reached.add(solid);
    for (const other of solids) {
      if (overlap(solid.bounds, other.bounds) && hides(solid.box, other.box, view.eye)) draw(other);
    }
    ordered.push(...solid.faces);
  }
  solids.forEach(draw);
  return ordered;
}

function visibleFaces(box, { eye, project }) {
  const faces = [];
  for (const axis of [0, 1, 2]) {
    const side = eye[axis] > box.high[axis] ? 1 : eye[axis] < box.low[axis] ? -1 : 0;
    if (side === 0) continue;
    const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
    const corner = (alongU, alongV) => {
      const point = [...(side > 0 ? box.high : box.low)];
      [point[u], point[v]] = [alongU[u], alongV[v]];
      return project(point);
    };
    const { low, high } = box;
    const points = [corner(low, low), corner(high, low), corner(high, high), corner(low, high)];
    faces.push({ box, points, light: (1 + side * LIGHT[axis]) / 2 });
  }
  return faces;
}

/** `near` can hide `far` only if the eye is on its side of every plane that parts the two. */
function hides(near, far, eye) {
  let parted = false;
  for (const axis of [0, 1, 2]) {
    const above = near.low[axis] >= far.high[axis];
    const below = near.high[axis] <= far.low[axis];
    if (above && eye[axis] <= near.low[axis]) return false;
    if (below && eye[axis] >= near.high[axis]) return false;
    parted ||= above || below;
  }
  return parted;
}

export function boundsOf(points) {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  return { left, right, top: Math.min(...ys), bottom: Math.max(...ys) };
}

function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}
