// Where nodes go. Each layout starts from the one before, so the reader keeps their bearings.

import { forceCollide, forceLink, forceManyBody, forceSimulation, forceY } from "../vendor/d3-force-3.0.0.min.js";

// The forces work on circles. Stretched so much sideways, a circle holds a node and its label.
const WIDE = 1.45;
const RADIUS = 38;
const TICKS = 120;

// The room that a node keeps for its lines and their words. Past some twenty ties, its neighbours form a second ring.
const reach = (ties) => Math.min(32 + 7 * ties, 130 + 1.5 * ties, 220);

/** First positions for `count` nodes round `centre`: all round it, or in a fan away from its `neighbours`. */
export function fanOut(centre, count, neighbours) {
  const away = (axis) => neighbours.reduce((sum, other) => sum + centre[axis] - other[axis], 0);
  const facing = Math.atan2(away("y"), away("x") / WIDE);
  const arc = neighbours.length ? Math.PI : 2 * Math.PI;
  const distance = reach(count) + reach(1);
  return Array.from({ length: count }, (_, index) => {
    const angle = facing + ((index + 0.5) / count - 0.5) * arc;
    return { x: centre.x + Math.cos(angle) * distance * WIDE, y: centre.y + Math.sin(angle) * distance };
  });
}

/** Positions for `nodes`, each {id, x, y, fixed, neighbours}, in which none covers another and tied ones are near. */
export function settle(nodes, rough) {
  const ticks = rough ? TICKS / 6 : TICKS;
  const bodies = new Map(
    nodes.map(({ id, x, y, fixed, neighbours }) => [id, { x: x / WIDE, y, ties: neighbours.length, ...(fixed && { fx: x / WIDE, fy: y }) }]),
  );
  const links = nodes.flatMap(({ id, neighbours }) =>
    neighbours.filter((other) => other < id && bodies.has(other)).map((other) => ({ source: bodies.get(id), target: bodies.get(other) })),
  );
  forceSimulation([...bodies.values()])
    .stop()
    .alphaDecay(1 - 0.01 ** (1 / ticks))
    .force("ties", forceLink(links).distance(({ source, target }) => reach(source.ties) + reach(target.ties)))
    .force("spread", forceManyBody().strength(({ ties }) => -30 * Math.min(ties, 20)).distanceMax(600))
    .force("level", forceY().strength(0.03))
    .force("room", forceCollide(({ ties }) => Math.max(RADIUS, 0.8 * reach(ties))).iterations(2))
    .tick(ticks);
  return [...bodies.values()].map(({ x, y }) => ({ x: x * WIDE, y }));
}

/** Whether a name is better above its node: all the lines run down from it, and none of the `others` is close overhead. */
export const hasRoomAbove = (spot, neighbours, others) =>
  neighbours.length > 0 &&
  neighbours.every(({ y }) => y > spot.y + RADIUS) &&
  !others.some(({ x, y }) => Math.abs(x - spot.x) < 2 * RADIUS && y < spot.y - RADIUS && y > spot.y - 2.5 * RADIUS);

/** The nearest of `items` in a direction, where `dx` and `dy` are -1, 0 or 1. */
export function nearestToward(from, [dx, dy], items, positionOf) {
  function cost(item) {
    const [x, y] = [positionOf(item).x - from.x, positionOf(item).y - from.y];
    const ahead = x * dx + y * dy;
    return ahead > 1 ? ahead + 2 * Math.abs(x * dy - y * dx) : Infinity;
  }
  return items.filter((item) => cost(item) < Infinity).sort((a, b) => cost(a) - cost(b))[0];
}
