// Finds room for new nodes. Those already drawn stay where they are, so the reader keeps their bearings.

const ROOM = { x: 112, y: 62 }; // what a node and its label take up
const STEP = 14;

const crowds = (a, b) => Math.abs(a.x - b.x) < ROOM.x && Math.abs(a.y - b.y) < ROOM.y;
const radiusFor = (count) => 120 + Math.min(count, 30) * 3.5;
const toward = (from, angle, distance, stretch = 1) => ({
  x: from.x + Math.cos(angle) * distance * stretch,
  y: from.y + Math.sin(angle) * distance,
});

/** Positions for `count` nodes round `centre`: all round it, or if `facing` is an angle, in a fan that way. */
export function placeAround(centre, count, taken, facing, stretch) {
  const arc = facing === null ? 2 * Math.PI : Math.min(count * 0.55, 1.45 * Math.PI);
  const placed = [];
  for (let index = 0; index < count; index++) {
    const angle = (facing ?? 0) + ((index + 0.5) / count - 0.5) * arc;
    const others = [...taken, ...placed];
    let distance = radiusFor(count);
    while (others.some((other) => crowds(other, toward(centre, angle, distance, stretch)))) distance += STEP;
    placed.push(toward(centre, angle, distance, stretch));
  }
  return placed;
}

/** Where a node at `from` has room for `count` new neighbours, going the way that it is `facing`. */
export function stepOut(from, count, taken, facing) {
  const clearance = count < 3 ? 0 : radiusFor(count) * (count < 8 ? 0.7 : 1.1);
  let spot = from;
  while (taken.some((other) => Math.hypot(other.x - spot.x, other.y - spot.y) < clearance)) spot = toward(spot, facing, STEP);
  return spot;
}

/** The nearest of `items` in a direction, where `dx` and `dy` are -1, 0 or 1. */
export function nearestToward(from, [dx, dy], items, positionOf) {
  function cost(item) {
    const [x, y] = [positionOf(item).x - from.x, positionOf(item).y - from.y];
    const ahead = x * dx + y * dy;
    return ahead > 1 ? ahead + 2 * Math.abs(x * dy - y * dx) : Infinity;
  }
  return items.filter((item) => cost(item) < Infinity).sort((a, b) => cost(a) - cost(b))[0];
}
